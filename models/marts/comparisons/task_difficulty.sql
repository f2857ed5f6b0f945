select
    dataset,
    task_id,
    count(*) as runs,
    count(*) filter (where successes > 0) as runs_solving,
    count(*) filter (where successes > 0 and successes < trials) as runs_flaky,
    cast(sum(trials) as bigint) as trials,
    cast(sum(successes) as bigint) as successes,
    avg(task_mean) as avg_success,
    sum(successes) = 0 as is_unsolved
from {{ ref('int_outcomes') }}
-- Sessions judged by their answers would count those answers a second time.
where is_main_basis and not is_borrowed
group by dataset, task_id
