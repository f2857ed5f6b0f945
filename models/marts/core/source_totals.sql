select
    runs.run,
    runs.project,
    runs.model,
    totals.path,
    totals.measure,
    totals.stated,
    totals.computed,
    totals.agrees,
    totals.reason
from {{ ref('int_totals') }} as totals
inner join {{ ref('int_runs') }} as runs on totals.run = runs.run
