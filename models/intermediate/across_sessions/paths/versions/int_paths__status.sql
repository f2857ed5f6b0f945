{{ config(materialized='tracemart_view') }}

{{ status_of(ref('int_paths__log')) }}
