with steps as (
    select
        *,
        lag(step, 1, '(start)') over (partition by session_id order by step_number) as after_step,
        min(case when status != 'matched' then step_number end) over (partition by session_id)
            as first_deviation
    from {{ ref('fct_alignments') }}
)

select
    run,
    project,
    model,
    after_step,
    status,
    step,
    count(*) as sessions,
    {{ ratio('count(*)', 'sum(count(*)) over (partition by run)') }} as share_of_diverging,
    avg(step_number - 1) as avg_steps_before,
    min(session_id) as example_session_id
from steps
where step_number = first_deviation
group by run, project, model, after_step, status, step
