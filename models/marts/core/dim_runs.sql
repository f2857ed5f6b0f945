select * from {{ ref('int_runs') }}
