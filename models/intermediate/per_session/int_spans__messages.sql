-- The message in which each LLM or tool span was asked for or written, and that of its result.

with messages as (
    select
        session_id,
        span_id,
        message_index,
        max(case when role in ('assistant', 'user') then message_index end)
            over (partition by session_id order by message_index) as last_said_index
    from {{ changed(ref('int_messages')) }}
),

own_messages as (
    select
        session_id,
        span_id,
        min(message_index) as message_index,
        min(last_said_index) as last_said_index
    from messages
    where span_id is not null
    group by session_id, span_id
),

spans as (
    select
        spans.session_id,
        spans.position,
        own_messages.message_index,
        own_messages.last_said_index,
        max(case when spans.kind = 'LLM' then own_messages.message_index end) over (
            partition by spans.session_id, spans.agent order by spans.position
        ) as last_written_index
    from {{ changed(ref('int_spans')) }} as spans
    left join own_messages
        on spans.session_id = own_messages.session_id and spans.span_id = own_messages.span_id
    where spans.session_id in (select known.session_id from own_messages as known)
)

-- A simulated user has no LLM spans, so its call stands in the last message before the result.
select
    session_id,
    position,
    coalesce(last_written_index, last_said_index) as call_index,
    coalesce(message_index, last_written_index) as result_index
from spans
