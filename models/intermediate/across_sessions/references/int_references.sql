-- Reference files, and the expected actions that benchmark logs bring for their own sessions.

with logged as (
    select distinct
        dataset,
        task_id,
        expected_steps
    from {{ ref('int_sessions__named') }}
    where expected_steps is not null
)

select
    reference_id,
    path,
    project,
    cast(null as string) as dataset,
    task_id,
    models,
    steps_json,
    extract_types,
    target_tools,
    retry_mode,
    uses_arguments,
    is_declared
from {{ ref('stg_raw__references') }}

union all

select
    concat_ws('', dataset, '#', task_id, '@', left(md5(expected_steps), 8)) as reference_id,
    cast(null as string) as path,
    cast(null as string) as project,
    dataset,
    task_id,
    {{ text_array([]) }} as models,
    expected_steps as steps_json,
    {{ text_array(['TOOL']) }} as extract_types,
    {{ text_array([]) }} as target_tools,
    'keep' as retry_mode,
    contains(expected_steps, '"args"') as uses_arguments,
    false as is_declared
from logged
