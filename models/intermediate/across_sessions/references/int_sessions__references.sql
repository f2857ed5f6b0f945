-- The reference that each session is held to.

with sessions as (
    select
        sessions.*,
        files.folders,
        -- A session folder has no task id, so `tasks:` can name the folder.
        coalesce(sessions.task_id, sessions.session) as task_name
    from {{ ref('int_sessions') }} as sessions
    inner join {{ ref('stg_raw__files') }} as files on sessions.path = files.path
),

all_references as (
    select * from {{ ref('int_references') }}
),

from_files as (
    select
        all_references.*,
        files.folders
    from all_references
    inner join {{ ref('stg_raw__files') }} as files on all_references.path = files.path
),

projects as (
    select
        used.project,
        coalesce(used.project in (select from_files.project from from_files), false) as has_own
    from (select distinct project from sessions) as used
),

project_references as (
    select
        from_files.*,
        projects.project as served_project
    from from_files
    inner join projects
        on
            from_files.project = projects.project
            or (from_files.project is null and (from_files.is_declared or not projects.has_own))
),

session_keys as (
    select
        *,
        '#' || task_name as task_key
    from sessions
    union all
    select
        *,
        '' as task_key
    from sessions
),

candidates as (
    select
        sessions.session_id,
        refs.reference_id,
        refs.path as reference_path,
        refs.task_id is not null as is_for_task,
        {{ item_count('refs.models') }} = 0 or array_contains(refs.models, sessions.model)
            as covers_model,
        refs.is_declared,
        case when refs.task_id is not null then 1 when refs.project is not null then 2 else 4 end
            as generality,
        {{ folder_distance('sessions.folders', 'refs.folders') }} as distance
    from session_keys as sessions
    inner join project_references as refs
        on
            sessions.project = refs.served_project
            and sessions.task_key = coalesce('#' || refs.task_id, '')

    union all

    select
        logged.session_id,
        refs.reference_id,
        refs.path as reference_path,
        false as is_for_task,
        true as covers_model,
        refs.is_declared,
        3 as generality,
        0 as distance
    from {{ ref('int_sessions__named') }} as logged
    inner join sessions on logged.session_id = sessions.session_id
    inner join all_references as refs
        on
            refs.path is null
            and logged.expected_steps = refs.steps_json
            and logged.dataset is not distinct from refs.dataset
            and logged.task_id is not distinct from refs.task_id
),

ranked as (
    select
        *,
        row_number() over (
            partition by session_id
            order by
                covers_model desc, is_declared desc, generality asc, distance asc, reference_id asc
        ) as preference,
        max(reference_path) over (
            partition by session_id, covers_model, is_declared, generality, distance
        ) as last_equal_path
    from candidates
)

select
    session_id,
    reference_id,
    reference_path,
    is_for_task,
    covers_model,
    case when covers_model then nullif(last_equal_path, reference_path) end as tied_path
from ranked
where preference = 1
