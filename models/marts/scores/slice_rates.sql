with members as (
    select
        *,
        coalesce(benchmark || '|' || task_id, subject_id) as task
    from {{ ref('fct_slices') }}
    where is_success is not null
),

run_tasks as (
    select
        run,
        coalesce(task, subject_id) as task,
        avg(cast(is_success as int)) as task_mean
    from {{ ref('int_subjects__outcomes') }}
    where is_success is not null and run in (select members.run from members)
    group by run, coalesce(task, subject_id)
),

run_totals as (
    select
        run,
        count(*) as tasks,
        sum(task_mean) as solved
    from run_tasks
    group by run
),

slice_tasks as (
    select
        run,
        attribute,
        value,
        task,
        count(*) as trials,
        count(*) filter (where is_success) as successes
    from members
    group by run, attribute, value, task
),

counts as (
    select
        slice_tasks.run,
        slice_tasks.attribute,
        slice_tasks.value,
        count(*) as tasks,
        cast(sum(slice_tasks.trials) as bigint) as trials,
        cast(sum(slice_tasks.successes) as bigint) as successes,
        nullif(min(run_totals.tasks) - count(*), 0) as other_tasks,
        round(min(run_totals.solved) - sum(run_tasks.task_mean), 9) as others_solved
    from slice_tasks
    inner join run_tasks on slice_tasks.run = run_tasks.run and slice_tasks.task = run_tasks.task
    inner join run_totals on slice_tasks.run = run_totals.run
    group by slice_tasks.run, slice_tasks.attribute, slice_tasks.value
),

intervals as (
    {{ rates('members', ['run', 'attribute', 'value'], 'task', {'rate': 'is_success'}) }}
),

-- A task counts once however many trials it has, which errs on the side of caution.
tests as (
    select
        counts.*,
        intervals.rate,
        intervals.rate_low,
        intervals.rate_high,
        {{ ratio('counts.others_solved', 'counts.other_tasks') }} as other_rate,
        fisher_p(
            cast(round(round(intervals.rate * counts.tasks, 9)) as bigint), counts.tasks,
            cast(round(counts.others_solved) as bigint), counts.other_tasks
        ) as p_value
    from counts
    inner join intervals
        on
            counts.run = intervals.run and counts.attribute = intervals.attribute
            and counts.value = intervals.value
),

corrected as (
    {{ holm('tests', 'run') }}
)

select
    runs.run,
    runs.project,
    runs.model,
    tests.attribute,
    tests.value,
    tests.tasks,
    tests.trials,
    tests.successes,
    tests.rate,
    tests.rate_low,
    tests.rate_high,
    tests.other_rate,
    tests.p_value,
    corrected.p_value_holm
from tests
inner join {{ ref('dim_runs') }} as runs on tests.run = runs.run
left join corrected
    on
        tests.run = corrected.run and tests.attribute = corrected.attribute
        and tests.value = corrected.value
