select
    path || '#' || cast(answer_index as string) as answer_id,
    session_id,
    span_id,
    score_id,
    name,
    value,
    label,
    explanation,
    criterion,
    source,
    scored_at,
    path,
    line,
    row_index
from {{ source('raw', 'scores') }}
