-- The truth files that could serve each run, in order of preference.

with candidates as (
    select * from {{ ref('int_answers__candidates') }}
),

files as (
    select * from {{ ref('stg_raw__files') }}
),

run_files as (
    select
        run,
        min(path) as path
    from {{ ref('int_answers__collected') }}
    group by run
),

truth_files as (
    select distinct
        dataset,
        path,
        is_declared
    from {{ ref('int_tasks__truth') }}
),

shared_tasks as (
    select
        run,
        dataset,
        count(distinct task_id) as tasks,
        count(actual_answer) > 0 as has_truth,
        -- A few ids in common are a coincidence beside a file that has most of the run's tasks.
        count(distinct task_id) * 2 > max(count(distinct task_id)) over (partition by run)
            as has_the_tasks
    from candidates
    group by run, dataset
),

placed as (
    select
        shared_tasks.*,
        truth_files.path,
        truth_files.is_declared,
        {{ folder_distance('run_file.folders', 'truth_file.folders') }} as distance
    from shared_tasks
    inner join run_files on shared_tasks.run = run_files.run
    inner join truth_files on shared_tasks.dataset = truth_files.dataset
    inner join files as run_file on run_files.path = run_file.path
    inner join files as truth_file on truth_files.path = truth_file.path
)

select
    *,
    row_number() over (
        partition by run
        order by
            is_declared desc, has_the_tasks desc, has_truth desc, distance asc, tasks desc, path asc
    ) as preference
from placed
