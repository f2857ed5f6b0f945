with described as (
    select
        sessions.run,
        sessions.project,
        sessions.model,
        divergences.*
    from {{ ref('int_paths__divergences') }} as divergences
    inner join {{ ref('int_sessions__in_runs') }} as sessions
        on divergences.session_id = sessions.session_id
)

select
    run,
    project,
    model,
    after_step,
    expected_step,
    actual_step,
    count(*) as sessions,
    {{ ratio('count(*)', 'sum(count(*)) over (partition by run)') }} as share_of_diverging,
    avg(position - 1) as avg_steps_before,
    min(session_id) as example_session_id
from described
group by run, project, model, after_step, expected_step, actual_step
