{{ config(materialized='tracemart_view') }}

select * from {{ ref('int_scores') }}
union all
{{ judgements_as_scores(ref('int_judgements__late')) }}
