with paths as (
    select
        sessions.run,
        sessions.session_id,
        sessions.task_id,
        paths.path_id,
        count(sessions.task_id) over (partition by sessions.run, sessions.task_id) > 1 as is_trial
    from {{ ref('int_paths') }} as paths
    inner join {{ ref('fct_sessions') }} as sessions on paths.session_id = sessions.session_id
),

run_totals as (
    select
        run,
        count(*) as sessions_with_trace,
        count(distinct path_id) as unique_paths,
        bool_or(is_trial) as is_within_tasks
    from paths
    group by run
),

-- Across tasks, diversity would measure the tasks. A task with one trial says nothing either way.
grouped as (
    select
        paths.run,
        case when run_totals.is_within_tasks then paths.task_id else '' end as task_group,
        paths.path_id
    from paths
    inner join run_totals on paths.run = run_totals.run
    where paths.is_trial or not run_totals.is_within_tasks
),

path_counts as (
    select
        run,
        task_group,
        count(*) as taken,
        sum(count(*)) over (partition by run, task_group) as group_size
    from grouped
    group by run, task_group, path_id
),

by_group as (
    select
        run,
        group_size,
        count(*) as distinct_paths,
        sum(taken / group_size * log2(group_size / taken)) as entropy
    from path_counts
    group by run, task_group, group_size
),

by_run as (
    select
        run,
        avg(distinct_paths / group_size) as unique_path_ratio,
        avg(entropy) as path_entropy,
        avg(entropy / nullif(log2(group_size), 0)) as normalized_path_entropy,
        bool_and(distinct_paths = group_size) as is_saturated
    from by_group
    group by run
),

places as (
    select
        sessions.run,
        paths.steps,
        {{ each(count_to(item_count('paths.steps'))) }} as place
    from {{ ref('int_paths') }} as paths
    inner join {{ ref('fct_sessions') }} as sessions on paths.session_id = sessions.session_id
    where {{ item_count('paths.steps') }} > 1
),

transitions as (
    select
        run,
        {{ item_at('steps', 'place') }} as step,
        {{ item_at('steps', 'place + 1') }} as next_step
    from places
),

transition_counts as (
    select
        run,
        count(*) as taken,
        sum(count(*)) over (partition by run, step) as departures
    from transitions
    where next_step is not null
    group by run, step, next_step
),

next_steps as (
    select
        run,
        sum(taken * log2(departures / taken)) / sum(taken) as next_step_entropy
    from transition_counts
    group by run
)

select
    runs.run,
    runs.project,
    runs.model,
    runs.sessions,
    coalesce(run_totals.sessions_with_trace, 0) as sessions_with_trace,
    coalesce(run_totals.unique_paths, 0) as unique_paths,
    run_totals.is_within_tasks,
    by_run.unique_path_ratio,
    by_run.path_entropy,
    by_run.normalized_path_entropy,
    by_run.is_saturated,
    next_steps.next_step_entropy
from {{ ref('dim_runs') }} as runs
left join run_totals on runs.run = run_totals.run
left join by_run on runs.run = by_run.run
left join next_steps on runs.run = next_steps.run
where runs.sessions > 0
