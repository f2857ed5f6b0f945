-- Where the same tasks are asked again each day, each day has an attempt that counts for it.
with answers as (
    select
        answers.*,
        case settings.counted_attempt
            when 'first' then min(answers.attempt) over same_day
            else max(answers.attempt) over same_day
        end as counted_attempt
    from {{ ref('fct_answers') }} as answers
    cross join {{ ref('stg_raw__settings') }} as settings
    where answers.started_at is not null
    window same_day as (
        partition by answers.run, answers.task_id, answers.trial, cast(answers.started_at as date)
    )
),

results as (
    select
        run,
        project,
        model,
        cast(started_at as date) as day,
        task_id,
        is_correct,
        cast(null as boolean) as is_success
    from answers
    where attempt = counted_attempt
    union all
    select
        run,
        project,
        model,
        cast(started_at as date) as day,
        {{ session_task() }} as task_id,
        cast(null as boolean) as is_correct,
        counted_success as is_success
    from {{ ref('fct_sessions') }}
    where started_at is not null
),

counts as (
    select
        run,
        project,
        model,
        day,
        count(is_correct) as scored,
        count(*) filter (where is_correct) as correct,
        count(is_success) as sessions_scored,
        count(*) filter (where is_success) as successes
    from results
    group by run, project, model, day
),

intervals as (
    {{ rates('results', ['run', 'day'], 'task_id', {
        'accuracy': 'is_correct', 'success_rate': 'is_success'
    }) }}
)

select
    counts.*,
    intervals.accuracy,
    intervals.accuracy_low,
    intervals.accuracy_high,
    intervals.success_rate,
    intervals.success_rate_low,
    intervals.success_rate_high
from counts
inner join intervals on counts.run = intervals.run and counts.day = intervals.day
where counts.scored + counts.sessions_scored > 0
