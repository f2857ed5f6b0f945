-- Ingest keeps each of a file's messages once. Where several files hold messages of a session, they
-- go through the same function again, together.

with parts as (
    select
        split_sessions.session_id,
        messages.message_index,
        messages.part,
        messages.said_at,
        messages.fingerprints,
        messages.span_id,
        messages.given_to,
        messages.role,
        messages.content,
        messages.tool_calls,
        messages.tool_name,
        row_number() over (
            partition by split_sessions.session_id order by messages.path, messages.row_index
        ) as copy_number
    from {{ ref('stg_raw__messages') }} as messages
    inner join {{ changed(ref('int_sessions__split')) }} as split_sessions
        on messages.session_id = split_sessions.part_id
),

lists as (
    select
        session_id,
        merge_messages({{ collect_rows([
            'copy_number', 'message_index', 'part', 'said_at', 'fingerprints'
        ]) }}) as places
    from parts
    group by session_id
),

places as (
    select
        session_id,
        {{ each('places') }} as place
    from lists
)

select
    parts.session_id,
    places.place.message_index,
    places.place.part,
    parts.span_id,
    parts.given_to,
    parts.role,
    parts.content,
    parts.tool_calls,
    parts.tool_name
from parts
inner join places
    on parts.session_id = places.session_id and parts.copy_number = places.place.copy_number
