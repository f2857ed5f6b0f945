{{ config(materialized='view') }}

{{ pair_tasks(ref('int_pairs'), ref('int_outcomes')) }}
