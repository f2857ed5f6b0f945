with findings as (
    select
        session_id,
        count(*) filter (where not is_muted) as findings,
        count(*) filter (where is_muted) as muted_findings,
        min(case when not is_muted and rank = 1 then cause end) as cause
    from {{ ref('int_findings') }}
    group by session_id
),

tests as (
    select
        session_id,
        count(*) filter (where not is_passed) as failed_tests
    from {{ ref('int_tests') }}
    group by session_id
),

-- A session that is judged by its answer has that answer's place among the runs.
judged_answers as (
    select
        sessions.session_id,
        answers.run,
        answers.dataset
    from {{ ref('int_sessions__in_runs') }} as sessions
    inner join {{ ref('int_answers') }} as answers on sessions.answer_id = answers.answer_id
    where answers.is_correct is not null
)

select
    sessions.run,
    sessions.project,
    sessions.model,
    sessions.session_id,
    sessions.session,
    sessions.task_id,
    sessions.trial,
    sessions.counted_success,
    coalesce(findings.cause, case when not sessions.counted_success then 'unexplained' end)
        as cause,
    coalesce(findings.findings, 0) as findings,
    coalesce(findings.muted_findings, 0) as muted_findings,
    compared.basis as compared_with,
    compared.peer_session_id,
    tests.failed_tests,
    others.other_runs,
    others.other_runs_solving,
    others.other_runs_unfair,
    endings.end_error
from {{ ref('int_sessions') }} as sessions
left join findings on sessions.session_id = findings.session_id
left join {{ ref('int_sessions__compared') }} as compared
    on sessions.session_id = compared.session_id
left join {{ ref('int_sessions__endings') }} as endings on sessions.session_id = endings.session_id
left join tests on sessions.session_id = tests.session_id
left join judged_answers on sessions.session_id = judged_answers.session_id
left join {{ ref('int_outcomes__others') }} as others
    on
        coalesce(judged_answers.run, sessions.run) = others.run
        and coalesce(judged_answers.dataset, sessions.dataset) = others.dataset
        and sessions.task_id = others.task_id
