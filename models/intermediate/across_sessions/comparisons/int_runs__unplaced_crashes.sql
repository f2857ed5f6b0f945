-- Sessions that failed before they named their task, as when only the lost root span held it.

select
    run,
    count(*) as crashes
from {{ ref('int_sessions') }}
where task_id is null and is_success is null and not counted_success
group by run
