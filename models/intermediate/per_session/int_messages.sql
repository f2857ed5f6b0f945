-- A view, so that the text is not stored once more.

{{ config(materialized='tracemart_view') }}

with messages as (
    select * from {{ ref('int_messages__merged') }}
    union all
    select
        whole.session_id,
        whole.message_index,
        whole.part,
        whole.span_id,
        whole.given_to,
        whole.role,
        whole.content,
        whole.tool_calls,
        whole.tool_name
    from {{ ref('stg_raw__messages') }} as whole
    where not exists (
        select 1 from {{ ref('int_sessions__split') }} as split_sessions
        where split_sessions.part_id = whole.session_id
    )
)

select
    messages.session_id,
    messages.message_index,
    messages.part,
    messages.span_id,
    messages.role,
    spans.agent,
    messages.content,
    messages.tool_calls,
    messages.tool_name
from messages
left join {{ ref('int_spans') }} as spans
    on
        messages.session_id = spans.session_id
        and coalesce(messages.span_id, messages.given_to) = spans.span_id
