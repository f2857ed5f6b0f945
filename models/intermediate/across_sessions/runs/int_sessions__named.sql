-- Every session with the name of its run, and with what its own files say of its task and verdict.

with reported as (
    select
        session_id,
        coalesce(bool_and(graded_verdict), bool_and(verdict)) as verdict,
        count(graded_verdict) > 0 as has_grade
    from {{ ref('int_sessions__reports') }}
    group by session_id
),

reported_runs as (
    select
        coalesce(joined.run_name, reports.run_name) as run_name,
        coalesce(joined.run_source, reports.run_source) as run_source,
        coalesce(bool_or(reports.summary_kind = 'successes'), false) as lists_all_successes
    from {{ ref('int_sessions__own_labels') }} as reports
    left join {{ ref('int_sessions__reports') }} as joined on reports.session_id = joined.report_id
    where reports.is_report
    group by
        coalesce(joined.run_name, reports.run_name), coalesce(joined.run_source, reports.run_source)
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
        case
            when sessions.has_empty_patch and reported_runs.run_name is not null then false
            when reported_runs.lists_all_successes then false
        end
    ) as verdict,
    sessions.has_grade or coalesce(reported.has_grade, false) as has_grade,
    case
        when reported.verdict is null and sessions.verdict is not null then sessions.verdict_basis
        when reported_runs.run_name is not null then 'harness'
    end as verdict_basis,
    -- A list of the successes alone says nothing of how many tasks were tried.
    bool_and(coalesce(own.summary_kind = 'successes' and not own.has_own_file, false))
        over (partition by runs.run) as is_one_sided,
    sessions.score,
    sessions.score_name,
    sessions.report_count,
    sessions.min_reports,
    sessions.expected_steps
from {{ ref('int_sessions__merged') }} as sessions
inner join {{ ref('int_sessions__labels') }} as labels on sessions.session_id = labels.session_id
left join {{ ref('int_sessions__own_labels') }} as own on sessions.session_id = own.session_id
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
