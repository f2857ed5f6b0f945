{{ config(materialized='tracemart_view') }}

{{ status_of(ref('int_sessions__log')) }}
