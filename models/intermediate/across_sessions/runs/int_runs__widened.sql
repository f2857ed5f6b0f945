-- Some harnesses give each task or trace a folder or a file of its own. Together those are one run.

with members as (
    select
        run_name,
        run_source,
        wider_run,
        wider_source,
        is_named_by_task,
        coalesce(task_id, question) as subject,
        concat_ws('|', model, trial, sample_label) as model_and_trial,
        false as is_session
    from {{ ref('int_answers__distinct') }}
    union
    select
        run_name,
        run_source,
        wider_run,
        wider_source,
        is_named_by_task,
        coalesce(max(task_id) over (partition by session_id), part_id) as subject,
        concat_ws('|', model, trial) as model_and_trial,
        true as is_session
    from {{ ref('int_sessions__labelled_parts') }}
    where min_reports is null
),

places as (
    select
        run_name,
        run_source,
        min(wider_run) as wider_run,
        min(wider_source) as wider_source,
        bool_or(is_named_by_task) as is_named_by_task,
        bool_or(is_session) as has_sessions,
        min(subject) || '|' || min(model_and_trial) as holds
    from members
    group by run_name, run_source
    having min(subject) = max(subject) and min(wider_run) = max(wider_run)
),

-- Two places that hold the same task may be two runs, so they stay apart.
wider_runs as (
    select
        wider_run,
        wider_source,
        bool_or(has_sessions) as has_sessions
    from places
    group by wider_run, wider_source
    having
        count(distinct holds) = count(*)
        and count(*) >= case when bool_and(is_named_by_task) then 2 else 3 end
),

-- A session that crashed may never have named its task. Left apart, it would count against no run.
crashed_places as (
    select
        parts.run_name,
        parts.run_source
    from {{ ref('int_sessions__labelled_parts') }} as parts
    inner join {{ ref('int_sessions__endings') }} as endings
        on parts.session_id = endings.session_id
    group by parts.run_name, parts.run_source
    having
        count(distinct parts.session_id) = 1 and count(parts.task_id) = 0
        and count(parts.wider_run) = 0 and count(parts.min_reports) = 0
        and not bool_or(parts.is_pooled and not contains(parts.run_name, '{'))
        and bool_and(coalesce(endings.end_reason != 'completed', not endings.has_root))
)

select
    places.run_name,
    places.run_source,
    places.wider_run,
    places.wider_source
from places
inner join wider_runs
    on places.wider_run = wider_runs.wider_run and places.wider_source = wider_runs.wider_source
union all
select
    crashed_places.run_name,
    crashed_places.run_source,
    min(wider_runs.wider_run) as wider_run,
    wider_runs.wider_source
from crashed_places
inner join wider_runs
    on {{ replace_matches('crashed_places.run_source', '/[^/]*$', '') }} = wider_runs.wider_source
where
    crashed_places.run_source != wider_runs.wider_source
    and wider_runs.has_sessions
group by crashed_places.run_name, crashed_places.run_source, wider_runs.wider_source
