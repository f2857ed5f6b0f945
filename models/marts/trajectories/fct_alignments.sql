select
    sessions.run,
    sessions.project,
    sessions.model,
    alignments.*
from {{ ref('int_alignments') }} as alignments
inner join {{ ref('int_sessions__in_runs') }} as sessions
    on alignments.session_id = sessions.session_id
