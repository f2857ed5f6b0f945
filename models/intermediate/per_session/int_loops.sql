-- A retry follows a failure. A loop is an agent repeating a call, and getting the same result.

with calls as (
    select
        session_id,
        span_id,
        position,
        agent,
        name,
        duration_ms,
        kind,
        program,
        may_write,
        is_failed,
        result_digest,
        md5(arguments) as arguments_digest -- the arguments themselves may be too large to sort
    from {{ changed(ref('int_spans')) }}
    where kind = 'TOOL' and not is_in_retry and not repeats_parent
),

settings as (
    select * from {{ ref('stg_raw__settings') }}
),

-- The sessions that have a call often enough for a loop.
repeating as (
    select calls.session_id from calls
    cross join settings
    group by
        calls.session_id, calls.name, calls.arguments_digest, calls.result_digest,
        settings.loop_calls, settings.loop_streak
    having
        count(*) >= case
            when calls.arguments_digest is null then settings.loop_streak
            else settings.loop_calls
        end
),

suspects as (
    select
        *,
        row_number() over (partition by session_id, agent order by position)
        - row_number() over (partition by session_id, agent, name order by position) as streak
    from calls
    where session_id in (select repeating.session_id from repeating)
),

changes as (
    {{ with_changes('suspects', ref('stg_raw__settings')) }}
),

-- A change that was made before may itself be a part of the loop.
new_changes as (
    select
        *,
        changes * cast(
            row_number() over (partition by session_id, name, arguments_digest order by position)
            = 1 as int
        ) as is_new
    from changes
),

-- Without arguments, only an unbroken streak of one tool suggests that the calls were the same. A
-- call that works again after a new change is a check of that change.
stretches as (
    select
        *,
        case
            when arguments_digest is null then streak
            when not is_failed then sum(is_new) over (partition by session_id order by position)
        end as stretch,
        count(result_digest) over (partition by session_id) > 0 as has_results
    from new_changes
),

repeats as (
    select
        session_id,
        min_by(span_id, position) as span_id,
        agent,
        name,
        case when arguments_digest is null then 'streak' else 'same_arguments' end as loop_basis,
        count(*) as calls,
        sum(duration_ms) as duration_ms
    from stretches
    -- Terminus logs one screen for several commands, so the others' results are unknown.
    where result_digest is not null or program is null or not has_results
    group by session_id, agent, name, arguments_digest, result_digest, stretch
),

loops as (
    select repeats.*
    from repeats
    cross join settings
    where
        repeats.calls >= case
            when repeats.loop_basis = 'streak' then settings.loop_streak
            else settings.loop_calls
        end
)

select
    loops.session_id,
    loops.span_id,
    loops.agent,
    loops.name,
    spans.arguments,
    loops.loop_basis,
    loops.calls,
    loops.duration_ms,
    spans.program
from {{ ref('int_spans') }} as spans
inner join loops on spans.session_id = loops.session_id and spans.span_id = loops.span_id
