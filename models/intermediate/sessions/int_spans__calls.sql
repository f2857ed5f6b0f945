-- Where a framework and an instrumentation library both trace a tool, one call is two spans of
-- the same name, the inner being the outer's only child. The outer one stands for the call.

with spans as (
    select * from {{ ref('int_spans__arranged') }}
),

sessions as (
    select * from {{ ref('int_sessions__merged') }}
),

neighbours as (
    select
        spans.*,
        not sessions.has_retry_marks as infers_retries,
        coalesce(
            not sessions.has_retry_marks
            and not spans.is_marked_retry
            and spans.kind = 'TOOL'
            and lag(spans.kind) over tree_order = 'TOOL'
            and lag(spans.name) over tree_order = spans.name
            and lag(spans.last_position) over tree_order = spans.last_position,
            false
        ) as repeats_parent
    from spans
    inner join sessions on spans.session_id = sessions.session_id
    window tree_order as (partition by spans.session_id order by spans.position)
)

select
    *,
    is_error or coalesce(lead(repeats_parent and is_error) over tree_order, false) as is_failed,
    coalesce(arguments, lead(case when repeats_parent then arguments end) over tree_order)
        as call_arguments
from neighbours
window tree_order as (partition by session_id order by position)
