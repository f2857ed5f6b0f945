-- What each file says of a session, under the id of the session that it is a part of.

{{ config(materialized='tracemart_view') }}

select
    coalesce(split_sessions.session_id, parts.session_id) as session_id,
    parts.session_id as part_id,
    parts.session_key,
    parts.session,
    parts.path,
    parts.line,
    parts.conversation,
    parts.conversation_id,
    parts.question_digest,
    parts.goal_digest,
    parts.has_doubtful_task,
    parts.dataset,
    parts.task_id,
    parts.trial,
    parts.question,
    parts.predicted_answer,
    parts.started_at,
    parts.verdict,
    parts.verdict_basis,
    parts.score,
    parts.score_name,
    parts.report_count,
    parts.min_reports,
    parts.has_retry_marks,
    parts.is_report,
    parts.summary_kind,
    parts.has_grade,
    parts.has_empty_patch,
    parts.is_research,
    parts.gives_up,
    parts.expected_steps,
    parts.expected_actions,
    parts.stated_end_reason,
    parts.stated_end_detail,
    parts.stated_end_error
from {{ ref('stg_raw__sessions') }} as parts
left join {{ ref('int_sessions__split') }} as split_sessions
    on parts.session_id = split_sessions.part_id
