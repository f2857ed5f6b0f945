-- The rows of the tables that are runs.

{{ config(materialized='tracemart_view') }}

select * from {{ ref('stg_raw__answers') }}
where path not in (
    select roles.path from {{ ref('int_tables__roles') }} as roles
    where roles.table_role is distinct from 'answers'
)
