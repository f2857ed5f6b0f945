select
    path,
    row_index,
    line,
    session_key,
    session,
    run,
    task_id,
    trial,
    attempt,
    name,
    value,
    label,
    explanation,
    source
from {{ source('raw', 'judgements') }}
