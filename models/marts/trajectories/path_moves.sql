with moves as (
    select
        sessions.run,
        moves.*
    from {{ ref('int_paths__moves') }} as moves
    inner join {{ ref('int_sessions__in_runs') }} as sessions
        on moves.session_id = sessions.session_id
),

totals as (
    select
        run,
        detail,
        from_step,
        to_step,
        departs,
        count(*) as sessions,
        bool_and(bool_and(is_extra)) over (partition by run, detail, to_step) as is_always_extra
    from moves
    group by run, detail, from_step, to_step, departs
)

select
    runs.run,
    runs.project,
    runs.model,
    totals.detail,
    totals.from_step,
    totals.to_step,
    totals.departs,
    totals.sessions,
    totals.is_always_extra
from totals
inner join {{ ref('dim_runs') }} as runs on totals.run = runs.run
