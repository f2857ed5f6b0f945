select
    sessions.run,
    sessions.project,
    sessions.model,
    loops.*
from {{ ref('int_loops') }} as loops
inner join {{ ref('int_sessions__in_runs') }} as sessions
    on loops.session_id = sessions.session_id
