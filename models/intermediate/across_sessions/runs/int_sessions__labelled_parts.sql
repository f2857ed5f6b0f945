-- What each file says of a session's run and task, under the id of the whole session. Copies
-- and replaced attempts are in no run, and predictions take theirs from the sessions beside them.

{{ config(materialized='tracemart_view') }}

select
    coalesce(split_sessions.session_id, parts.session_id) as session_id,
    parts.session_id as part_id,
    parts.path,
    parts.line,
    parts.run_name,
    parts.run_source,
    parts.is_pooled,
    parts.wider_run,
    parts.wider_source,
    parts.is_named_by_task,
    parts.project,
    parts.model,
    parts.split_value,
    parts.conversation,
    parts.conversation_id,
    parts.task_id,
    parts.trial,
    parts.verdict,
    parts.is_report,
    parts.summary_kind,
    parts.min_reports
from {{ ref('stg_raw__sessions') }} as parts
left join {{ ref('int_sessions__split') }} as split_sessions
    on parts.session_id = split_sessions.part_id
where
    parts.summary_kind is distinct from 'predictions'
    and coalesce(split_sessions.session_id, parts.session_id) not in (
        select uncounted.trial_id from {{ ref('int_trials__uncounted') }} as uncounted
    )
