with runs as (
    select
        run,
        project,
        model,
        {{ distinct_values('source') }} as source
    from {{ ref('int_runs__named') }}
    group by run, project, model
),

answers as (
    select
        run,
        min(dataset) as dataset,
        min(started_at) as started_at,
        count(*) filter (where is_counted) as answers
    from {{ ref('int_answers') }}
    group by run
),

sessions as (
    select
        run,
        {{ distinct_values('dataset') }} as dataset,
        min(started_at) as started_at,
        count(*) as sessions
    from {{ ref('int_sessions') }}
    group by run
)

select
    runs.run,
    runs.project,
    runs.model,
    coalesce(answers.dataset, sessions.dataset) as dataset,
    least(answers.started_at, sessions.started_at) as started_at,
    coalesce(answers.answers, 0) as answers,
    coalesce(sessions.sessions, 0) as sessions,
    runs.source
from runs
left join answers on runs.run = answers.run
left join sessions on runs.run = sessions.run
