{{ config(materialized='view') }}

{{ status_of(ref('int_sessions__log')) }}
