select * from {{ ref('int_tasks') }}
