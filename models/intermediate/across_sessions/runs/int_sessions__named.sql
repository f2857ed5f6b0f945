-- Every session with the name of its run, and with what its own files say of its task and verdict.

with reported as (
    select
        session_id,
        bool_and(verdict) as verdict
    from {{ ref('int_sessions__reports') }}
    group by session_id
),

reported_runs as (
    select distinct
        run_name,
        run_source
    from {{ ref('int_sessions__reports') }}
)

select
    runs.run,
    runs.project,
    runs.model,
    sessions.session_id,
    sessions.session,
    sessions.path,
    sessions.line,
    labels.run_source,
    sessions.dataset,
    sessions.task_id,
    case when sessions.task_id is not null then sessions.trial end as logged_trial,
    sessions.question,
    sessions.predicted_answer,
    sessions.started_at,
    coalesce(
        reported.verdict,
        sessions.verdict,
        case when sessions.has_empty_patch and reported_runs.run_name is not null then false end
    ) as verdict,
    case
        when reported.verdict is null and sessions.verdict is not null then sessions.verdict_basis
        when reported_runs.run_name is not null then 'harness'
    end as verdict_basis,
    sessions.score,
    sessions.score_name,
    sessions.report_count,
    sessions.min_reports,
    sessions.expected_steps
from {{ ref('int_sessions__merged') }} as sessions
inner join {{ ref('int_sessions__labels') }} as labels on sessions.session_id = labels.session_id
inner join {{ ref('int_runs__named') }} as runs
    on
        labels.run_name = runs.run_name
        and labels.run_source = runs.run_source
        and labels.project is not distinct from runs.given_project
        and labels.main_model is not distinct from runs.given_model
        and labels.split_value is not distinct from runs.given_split_value
left join reported on sessions.session_id = reported.session_id
left join reported_runs
    on labels.run_name = reported_runs.run_name and labels.run_source = reported_runs.run_source
