select
    tasks.run_a,
    tasks.run_b,
    tasks.dataset,
    tasks.task_id,
    case when tasks.mean_a > tasks.mean_b then tasks.run_a else tasks.run_b end as winner,
    tasks.successes_a,
    tasks.trials_a,
    tasks.successes_b,
    tasks.trials_b,
    caveats.caveat
from {{ ref('int_pairs__tasks') }} as tasks
left join {{ ref('int_pairs__caveats') }} as caveats
    on tasks.run_a = caveats.run_a and tasks.run_b = caveats.run_b
where tasks.mean_a != tasks.mean_b
