-- Each instance that a run submitted for grading, from the predictions in its folder. One that has
-- neither a trajectory nor a report was still tried, so its prediction stands for its session.

with predictions as (
    select * from {{ ref('stg_raw__sessions') }}
    where summary_kind = 'predictions'
),

members as (
    select
        own.run_source as folder,
        coalesce(reports.run_name, own.run_name) as run_name,
        coalesce(reports.run_source, own.run_source) as run_source,
        own.is_pooled,
        own.project,
        own.split_value,
        own.main_model,
        own.task_id,
        own.summary_kind
    from {{ ref('int_sessions__own_labels') }} as own
    left join {{ ref('int_sessions__reports') }} as reports on own.session_id = reports.report_id
    where own.task_id in (select predictions.task_id from predictions)
),

-- With several runs or models in a folder, nothing says whose a prediction is.
folders as (
    select
        members.folder,
        min(members.run_name) as run_name,
        min(members.run_source) as run_source,
        bool_or(members.is_pooled) as is_pooled,
        min(members.project) as project,
        min(members.split_value) as split_value,
        min(predictions.model) as model
    from members
    inner join predictions
        on members.folder = predictions.run_source and members.task_id = predictions.task_id
    group by members.folder
    having
        count(distinct members.run_name || '|' || members.run_source) = 1
        and count(distinct predictions.model) <= 1
),

known_tasks as (
    select
        run_name,
        run_source,
        task_id,
        count(main_model) > 0 as has_model,
        coalesce(bool_or(summary_kind = 'successes'), false) as is_listed_as_success
    from members
    group by run_name, run_source, task_id
),

submitted as (
    select
        folders.*,
        predictions.session_id,
        predictions.path,
        predictions.has_empty_patch,
        known_tasks.task_id is not null as is_known,
        bool_or(known_tasks.has_model) over run as has_model,
        bool_or(known_tasks.is_listed_as_success) over run as lists_successes,
        row_number() over (
            partition by folders.run_name, folders.run_source, predictions.task_id
            order by length(predictions.path), predictions.path
        ) as copy_number
    from predictions
    inner join folders on predictions.run_source = folders.folder
    left join known_tasks
        on
            folders.run_name = known_tasks.run_name and folders.run_source = known_tasks.run_source
            and predictions.task_id = known_tasks.task_id
    window run as (partition by folders.run_name, folders.run_source)
)

select
    session_id,
    path,
    run_name,
    run_source,
    is_pooled,
    project,
    split_value,
    case when not has_model then model end as model,
    -- A folder that holds a sample of its run must not get the empty patches of the whole.
    not is_known and (
        lists_successes
        or sum(cast(is_known as int)) over run
        >= sum(cast(not (is_known or has_empty_patch) as int)) over run
    ) as is_session
from submitted
where copy_number = 1
window run as (partition by run_name, run_source)
