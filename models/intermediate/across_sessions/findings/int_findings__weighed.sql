-- Every finding, and whether other tasks show that its kind is harmless. A session's own task is
-- left out of that, so that its verdict never bears on its findings.

{# A kind is harmless if its rate in successes is at least this share of its rate in failures. #}
{% set harmless_ratio = 0.1 %}
{# A limit is never muted, but from this share on it says less than a failed test does. #}
{% set limit_ratio = 0.5 %}

with all_findings as (
    select * from {{ ref('int_findings__differences') }}
    union all
    select
        logged.session_id,
        logged.cause,
        'log' as basis,
        logged.tool,
        logged.argument,
        logged.expected,
        logged.actual,
        logged.position,
        cast(null as string) as peer_session_id,
        coalesce(tools.is_write, false) as is_write
    from {{ ref('int_findings__logged') }} as logged
    left join {{ ref('int_tools') }} as tools on logged.tool = tools.tool
    {%- for relation, position in [
        (ref('int_findings__graded'), 'null'), (ref('int_findings__research'), 'position')
    ] %}
        union all
        select
            session_id,
            cause,
            'log' as basis,
            cast(null as string) as tool,
            cast(null as string) as argument,
            expected,
            actual,
            cast({{ position }} as bigint) as position,
            cast(null as string) as peer_session_id,
            false as is_write
        from {{ relation }}
    {%- endfor %}
),

-- All else that a session shows follows from it if its agent never ran.
findings as (
    select * from all_findings
    where
        cause = 'agent_never_ran'
        or session_id not in (
            select sessions.session_id from {{ ref('int_sessions') }} as sessions
            where sessions.unfair_flag = 'agent_never_ran'
        )
),

bases as (
    select
        session_id,
        basis
    from {{ ref('int_sessions__compared') }}
    union all
    select
        session_id,
        'log' as basis
    from {{ ref('int_sessions__last_steps') }}
),

-- Without a task, a session may be the peer of all the others, and so would bear on their findings.
sessions as (
    select
        sessions.session_id,
        sessions.project,
        coalesce('#' || sessions.task_id, sessions.session_id) as task,
        bases.basis,
        cast(coalesce(sessions.counted_success, false) as int) as successes,
        cast(coalesce(not sessions.counted_success, false) as int) as failures
    from {{ ref('int_sessions') }} as sessions
    inner join bases on sessions.session_id = bases.session_id
    where bases.basis != 'peer' or sessions.task_id is not null
),

kinds as (
    select
        *,
        {{ is_limit('cause') }} as is_limit,
        case
            when {{ is_limit('cause') }} then cause
            when basis != 'log' or cause in ('unrecovered_error', 'failed_assertion')
                then concat_ws('|', basis, cause, tool, argument)
        end as kind
    from findings
),

in_other_tasks as (
    select
        project,
        basis,
        task,
        sum(sum(successes)) over (partition by project, basis) - sum(successes) as successes,
        sum(sum(failures)) over (partition by project, basis) - sum(failures) as failures
    from sessions
    group by project, basis, task
),

sessions_of_kinds as (
    select distinct
        kinds.kind,
        sessions.*
    from kinds
    inner join sessions on kinds.session_id = sessions.session_id and kinds.basis = sessions.basis
    where kinds.kind is not null
),

shown_in_other_tasks as (
    select
        project,
        basis,
        kind,
        task,
        sum(sum(successes)) over (partition by project, kind) - sum(successes) as successes,
        sum(sum(failures)) over (partition by project, kind) - sum(failures) as failures
    from sessions_of_kinds
    group by project, basis, kind, task
),

harmless as (
    select
        shown.project,
        shown.kind,
        shown.task
    from shown_in_other_tasks as shown
    inner join in_other_tasks as others using (project, basis, task)
    where
        shown.successes > 0
        and shown.successes * others.failures
        >= shown.failures * others.successes * case
            when {{ is_limit('shown.kind') }} then {{ limit_ratio }}
            else {{ harmless_ratio }}
        end
)

select
    kinds.*,
    harmless.kind is not null and not kinds.is_limit as is_muted,
    harmless.kind is not null and kinds.is_limit as is_common_limit
from kinds
left join sessions on kinds.session_id = sessions.session_id and kinds.basis = sessions.basis
left join harmless
    on
        sessions.project = harmless.project and kinds.kind = harmless.kind
        and sessions.task = harmless.task
