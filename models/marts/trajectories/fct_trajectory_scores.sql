select
    sessions.run,
    sessions.project,
    sessions.model,
    sessions.session_id,
    sessions.session,
    sessions.task_id,
    sessions.is_success,
    scores.reference_id,
    refs.retry_mode,
    scores.steps,
    scores.variant,
    scores.path_length,
    scores.reference_length,
    scores.matched_steps,
    scores.exact_match,
    scores.in_order_match,
    scores.any_order_match,
    scores.precision,
    scores.recall,
    scores.f1,
    scores.single_tool_use
from {{ ref('int_paths__scores') }} as scores
inner join {{ ref('int_sessions') }} as sessions on scores.session_id = sessions.session_id
inner join {{ ref('int_references') }} as refs on scores.reference_id = refs.reference_id
