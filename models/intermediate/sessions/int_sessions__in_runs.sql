with sessions as (
    select * from {{ ref('int_sessions__merged') }}
),

runs as (
    select * from {{ ref('int_runs__named') }}
)

select
    runs.run,
    runs.project,
    runs.model,
    sessions.session_id,
    sessions.session_key,
    sessions.session,
    sessions.path,
    sessions.line,
    sessions.run_source,
    sessions.dataset,
    sessions.task_id,
    case when sessions.task_id is not null then sessions.trial end as logged_trial,
    sessions.question,
    sessions.predicted_answer,
    sessions.started_at,
    sessions.verdict,
    sessions.verdict_basis,
    sessions.score,
    sessions.report_count,
    sessions.min_reports,
    sessions.expected_steps
from sessions
inner join runs
    on
        sessions.run_name = runs.run_name
        and sessions.run_source = runs.run_source
        and sessions.project is not distinct from runs.given_project
        and sessions.main_model is not distinct from runs.given_model
