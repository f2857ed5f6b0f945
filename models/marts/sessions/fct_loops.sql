-- A retry follows a failure. A loop is an agent repeating a call that had no need of repeating.

with calls as (
    select
        *,
        row_number() over (partition by session_id, agent order by position)
        - row_number() over (partition by session_id, agent, name order by position) as streak
    from {{ ref('fct_spans') }}
    where kind = 'TOOL' and not is_in_retry and not repeats_parent
),

settings as (
    select * from {{ source('raw', 'settings') }}
),

-- Without arguments, only an unbroken streak of one tool suggests that the calls were the same.
repeats as (
    select
        run,
        project,
        model,
        session_id,
        min_by(span_id, position) as span_id,
        agent,
        name,
        arguments,
        case when arguments is null then 'streak' else 'same_arguments' end as loop_basis,
        count(*) as calls,
        sum(duration_ms) as duration_ms
    from calls
    group by
        run, project, model, session_id, agent, name, arguments,
        case when arguments is null then streak end
)

select repeats.*
from repeats
cross join settings
where
    repeats.calls
    >= case when repeats.arguments is null then settings.loop_streak else settings.loop_calls end
