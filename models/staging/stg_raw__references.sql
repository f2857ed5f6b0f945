select
    path || coalesce('#' || task_id, '') as reference_id,
    path,
    project,
    task_id,
    models,
    steps_json,
    extract_types,
    target_tools,
    retries as retry_mode,
    uses_arguments,
    is_declared
from {{ source('raw', 'reference_trajectories') }}
