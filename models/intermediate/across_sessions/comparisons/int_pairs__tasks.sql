{{ config(materialized='tracemart_view') }}

{{ pair_tasks(ref('int_pairs'), ref('int_outcomes')) }}
