with commands as (
    select
        session_id,
        program,
        count(*) as calls,
        count(*) filter (where is_failed) as failed_calls,
        count(*) filter (where is_retry) as retries,
        sum(duration_ms) as duration_ms
    from {{ ref('int_spans') }}
    where program is not null and not repeats_parent
    group by session_id, program
)

select
    sessions.run,
    sessions.project,
    sessions.model,
    commands.program,
    cast(sum(commands.calls) as bigint) as calls,
    cast(sum(commands.failed_calls) as bigint) as failed_calls,
    cast(sum(commands.retries) as bigint) as retries,
    count(*) as sessions,
    sum(commands.duration_ms) as duration_ms
from commands
inner join {{ ref('int_sessions__in_runs') }} as sessions
    on commands.session_id = sessions.session_id
group by sessions.run, sessions.project, sessions.model, commands.program
