with aligned as (
    select
        paths.session_id,
        paths.steps,
        paths.span_ids,
        {{ each('matches.result.alignment') }} as item
    from {{ changed(ref('int_paths'), 'int_paths__status') }} as paths
    inner join {{ ref('int_paths__matched') }} as matches on paths.match_id = matches.match_id
)

{% set actual_step = item_at('aligned.steps', 'aligned.item.path_position') %}

select
    aligned.session_id,
    aligned.item.step_number,
    aligned.item.status,
    coalesce(aligned.item.expected_step, {{ actual_step }}) as step,
    aligned.item.expected_step,
    {{ actual_step }} as actual_step,
    aligned.item.reference_position,
    aligned.item.path_position,
    {{ item_at('aligned.span_ids', 'aligned.item.path_position') }} as span_id,
    aligned.item.called_anywhere
from aligned
