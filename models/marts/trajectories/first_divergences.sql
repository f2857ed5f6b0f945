-- Up to the first deviation, path and variant agree place by place.

with steps as (
    select * from {{ ref('fct_alignments') }}
),

departures as (
    select
        run,
        project,
        model,
        session_id,
        min(step_number) as position
    from steps
    where status != 'matched' or path_position != reference_position
    group by run, project, model, session_id
),

described as (
    select
        departures.*,
        coalesce(previous.expected_step, '(start)') as after_step,
        coalesce(due.expected_step, '(end)') as expected_step,
        coalesce(taken.actual_step, '(end)') as actual_step
    from departures
    left join steps as previous
        on
            departures.session_id = previous.session_id
            and departures.position - 1 = previous.reference_position
    left join steps as due
        on departures.session_id = due.session_id and departures.position = due.reference_position
    left join steps as taken
        on departures.session_id = taken.session_id and departures.position = taken.path_position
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
