{{ config(materialized='view') }}

{{ status_of(ref('int_paths__log')) }}
