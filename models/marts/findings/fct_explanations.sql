with findings as (
    select
        session_id,
        count(*) filter (where not is_muted) as findings,
        count(*) filter (where is_muted) as muted_findings,
        min(case when not is_muted and rank = 1 then cause end) as cause
    from {{ ref('int_findings') }}
    group by session_id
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
    compared.peer_session_id
from {{ ref('int_sessions') }} as sessions
left join findings on sessions.session_id = findings.session_id
left join {{ ref('int_sessions__compared') }} as compared
    on sessions.session_id = compared.session_id
