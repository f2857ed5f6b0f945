select
    sessions.run,
    sessions.project,
    sessions.model,
    messages.*
from {{ ref('int_messages') }} as messages
inner join {{ ref('int_sessions__in_runs') }} as sessions
    on messages.session_id = sessions.session_id
