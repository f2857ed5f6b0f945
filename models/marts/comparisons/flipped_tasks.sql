select
    run_a,
    run_b,
    dataset,
    task_id,
    case when mean_a > mean_b then run_a else run_b end as winner,
    successes_a,
    trials_a,
    successes_b,
    trials_b
from {{ ref('int_pairs__tasks') }}
where mean_a != mean_b
