-- How each run did on each task, judged by its answers and by its sessions' success.

with trials as (
    select
        run,
        'answers' as basis,
        dataset,
        task_id,
        is_correct as is_solved,
        false as is_borrowed,
        session_id
    from {{ ref('fct_answers') }}
    where is_counted and is_correct is not null
    union all
    select
        run,
        'sessions' as basis,
        dataset,
        task_id,
        is_success as is_solved,
        success_basis = 'answer' as is_borrowed,
        session_id
    from {{ ref('fct_sessions') }}
    where task_id is not null and is_success is not null
)

select
    run,
    basis,
    basis = min(basis) over (partition by run) as is_main_basis,
    dataset,
    task_id,
    count(*) as trials,
    count(*) filter (where is_solved) as successes,
    avg(cast(is_solved as int)) as task_mean,
    bool_and(is_borrowed) as is_borrowed
from trials
group by run, basis, dataset, task_id
