select * from {{ ref('int_runs__accuracy') }}
