select
    reference_id,
    path,
    project,
    dataset,
    task_id,
    extract_types,
    target_tools,
    retry_mode,
    steps_json
from {{ ref('int_references') }}
