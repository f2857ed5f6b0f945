select * from {{ ref('int_runs__success_rates') }}
