-- Where a framework and an instrumentation library both trace a tool, one call is two spans of
-- the same name, the inner being the outer's only child. The outer one stands for the call.

with tools as (
    select spans.*
    from {{ changed(ref('int_spans__arranged')) }} as spans
    inner join {{ ref('int_sessions__merged') }} as sessions
        on spans.session_id = sessions.session_id
    where spans.kind = 'TOOL' and not sessions.has_retry_marks
),

pairs as (
    select
        inner_span.session_id,
        inner_span.position,
        inner_span.is_error,
        inner_span.arguments
    from tools as outer_span
    inner join tools as inner_span
        on
            outer_span.session_id = inner_span.session_id
            and outer_span.position + 1 = inner_span.position
            and outer_span.last_position = inner_span.last_position
            and outer_span.name = inner_span.name
    where not inner_span.is_marked_retry
),

members as (
    select
        session_id,
        position,
        true as is_inner,
        false as is_error,
        cast(null as string) as arguments
    from pairs
    union all
    select
        session_id,
        position - 1 as position,
        false as is_inner,
        is_error,
        arguments
    from pairs
)

select
    session_id,
    position,
    bool_or(is_inner) as repeats_parent,
    bool_or(is_error) as inner_is_error,
    max(arguments) as inner_arguments
from members
group by session_id, position
