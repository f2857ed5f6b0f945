{{ config(materialized='view') }}

select
    spans.*,
    coalesce(doubled.repeats_parent, false) as repeats_parent,
    spans.is_error or coalesce(doubled.inner_is_error, false) as is_failed,
    coalesce(spans.arguments, doubled.inner_arguments) as call_arguments
from {{ ref('int_spans__arranged') }} as spans
left join {{ ref('int_spans__doubled') }} as doubled
    on spans.session_id = doubled.session_id and spans.position = doubled.position
