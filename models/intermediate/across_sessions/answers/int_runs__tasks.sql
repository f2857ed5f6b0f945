-- The tasks that a run is measured against: its dataset's, and any for which it brought a truth
-- or that need none.

with answers as (
    select * from {{ ref('int_answers') }}
),

tasks as (
    select * from {{ ref('int_tasks') }}
),

run_datasets as (
    select distinct
        run,
        dataset
    from answers
),

-- One run's extra tasks must not lower the figures of others that use the same truth file.
run_tasks as (
    select
        run_datasets.run,
        tasks.dataset,
        tasks.task_id
    from run_datasets
    inner join tasks on run_datasets.dataset = tasks.dataset
    where tasks.is_required
    union
    select
        run,
        dataset,
        task_id
    from answers
    where is_correct is not null or correct_by in ('score', 'own_verdict')
)

select
    run_tasks.run,
    run_tasks.task_id,
    coalesce(tasks.level, '(none)') as level,
    tasks.tools
from run_tasks
inner join tasks on run_tasks.dataset = tasks.dataset and run_tasks.task_id = tasks.task_id
