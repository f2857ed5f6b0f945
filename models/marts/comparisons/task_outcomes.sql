select
    runs.run,
    runs.project,
    runs.model,
    outcomes.dataset,
    outcomes.task_id,
    outcomes.basis,
    outcomes.trials,
    outcomes.successes,
    outcomes.successes > 0 and outcomes.successes < outcomes.trials as is_flaky
from {{ ref('int_outcomes') }} as outcomes
inner join {{ ref('dim_runs') }} as runs on outcomes.run = runs.run
where outcomes.is_main_basis
