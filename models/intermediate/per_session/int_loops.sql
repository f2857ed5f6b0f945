-- A retry follows a failure. A loop is an agent repeating a call that had no need of repeating.

with calls as (
    select
        session_id,
        span_id,
        position,
        agent,
        name,
        duration_ms,
        md5(arguments) as arguments_digest, -- the arguments themselves may be too large to sort
        row_number() over (partition by session_id, agent order by position)
        - row_number() over (partition by session_id, agent, name order by position) as streak
    from {{ changed(ref('int_spans')) }}
    where kind = 'TOOL' and not is_in_retry and not repeats_parent
),

settings as (
    select * from {{ ref('stg_raw__settings') }}
),

-- Without arguments, only an unbroken streak of one tool suggests that the calls were the same.
repeats as (
    select
        session_id,
        min_by(span_id, position) as span_id,
        agent,
        name,
        case when arguments_digest is null then 'streak' else 'same_arguments' end as loop_basis,
        count(*) as calls,
        sum(duration_ms) as duration_ms
    from calls
    group by
        session_id, agent, name, arguments_digest,
        case when arguments_digest is null then streak end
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
