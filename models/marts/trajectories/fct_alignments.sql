with aligned as (
    select
        matches.match_id,
        {{ each('matches.result.alignment') }} as item
    from {{ ref('int_paths__matched') }} as matches
),

steps as (
    select * from {{ ref('int_paths__steps') }}
)

select
    sessions.run,
    sessions.project,
    sessions.model,
    sessions.session_id,
    aligned.item.step_number,
    aligned.item.status,
    coalesce(aligned.item.expected_step, steps.step) as step,
    aligned.item.expected_step,
    steps.step as actual_step,
    aligned.item.reference_position,
    aligned.item.path_position,
    steps.span_id,
    aligned.item.called_anywhere
from {{ ref('int_paths') }} as paths
inner join aligned on paths.match_id = aligned.match_id
inner join {{ ref('fct_sessions') }} as sessions on paths.session_id = sessions.session_id
left join steps
    on paths.session_id = steps.session_id and aligned.item.path_position = steps.path_position
