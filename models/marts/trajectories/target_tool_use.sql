with targets as (
    select
        sessions.run,
        sessions.project,
        sessions.model,
        sessions.task_id,
        targets.*
    from {{ ref('int_sessions__target_tools') }} as targets
    inner join {{ ref('fct_sessions') }} as sessions on targets.session_id = sessions.session_id
),

counts as (
    select
        run,
        project,
        model,
        tool,
        count(*) as sessions_scored,
        count(*) filter (where is_called) as sessions_calling,
        count(*) filter (where has_succeeded) as sessions_succeeding
    from targets
    group by run, project, model, tool
),

intervals as (
    {{ rates('targets', ['run', 'tool'], session_task(dataset='project'), {
        'use_rate': 'is_called'
    }) }}
)

select
    counts.*,
    intervals.use_rate,
    intervals.use_rate_low,
    intervals.use_rate_high
from counts
inner join intervals on counts.run = intervals.run and counts.tool = intervals.tool
