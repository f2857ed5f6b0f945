{{ config(materialized='view') }}

{{ task_means(ref('int_measures')) }}
