select
    path || '#' || cast(answer_index as string) as answer_id,
    session_id,
    task_id,
    name,
    value,
    path
from {{ source('raw', 'attributes') }}
