select
    runs.run,
    runs.project,
    runs.model,
    means.name,
    means.is_measure,
    means.n,
    means.tasks,
    means.mean,
    means.mean_low,
    means.mean_high,
    means.standard_deviation,
    means.missing,
    means.missing_unfinished,
    means.scale_min,
    means.scale_max,
    means.better
from {{ ref('int_measures__means') }} as means
inner join {{ ref('dim_runs') }} as runs on means.run = runs.run
