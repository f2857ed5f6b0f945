with aligned as (
    select
        paths.session_id,
        {{ each('matches.result.alignment') }} as item
    from {{ changed(ref('int_paths'), 'int_paths__status') }} as paths
    inner join {{ ref('int_paths__matched') }} as matches on paths.match_id = matches.match_id
)

select
    aligned.session_id,
    aligned.item.step_number,
    aligned.item.status,
    coalesce(aligned.item.expected_step, steps.step) as step,
    aligned.item.expected_step,
    steps.step as actual_step,
    aligned.item.reference_position,
    aligned.item.path_position,
    steps.span_id,
    aligned.item.called_anywhere
from aligned
left join {{ changed(ref('int_paths__steps'), 'int_paths__status') }} as steps
    on aligned.session_id = steps.session_id and aligned.item.path_position = steps.path_position
