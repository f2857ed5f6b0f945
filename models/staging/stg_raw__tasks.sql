select
    path,
    line,
    dataset,
    task_id,
    question,
    level,
    answer as written_answer,
    file_name,
    tools,
    is_truth,
    is_declared
from {{ source('raw', 'tasks') }}
