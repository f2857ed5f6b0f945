select
    session_id,
    message_index,
    part,
    path,
    row_index,
    span_id,
    given_to,
    role,
    content,
    tool_calls,
    tool_name,
    said_at,
    fingerprints
from {{ source('raw', 'messages') }}
