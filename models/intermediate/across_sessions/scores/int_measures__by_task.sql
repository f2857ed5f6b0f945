{{ config(materialized='tracemart_view') }}

{{ task_means(ref('int_measures')) }}
