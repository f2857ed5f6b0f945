with tasks as (
    select
        session_id,
        {{ session_task() }} as task
    from {{ ref('fct_sessions') }}
),

retries as (
    select
        spans.*,
        tasks.task
    from {{ ref('fct_spans') }} as spans
    inner join tasks on spans.session_id = tasks.session_id
    where spans.is_retry
),

counts as (
    select
        run,
        project,
        model,
        kind,
        name,
        retry_attempt,
        count(*) as retries,
        count(*) filter (where not is_failed) as recoveries
    from retries
    group by run, project, model, kind, name, retry_attempt
),

intervals as (
    {{ pooled_rates('retries', ['run', 'kind', 'name', 'retry_attempt'], 'task', {
        'recovery_rate': 'not is_failed'
    }) }}
)

select
    counts.*,
    intervals.recovery_rate,
    intervals.recovery_rate_low,
    intervals.recovery_rate_high
from counts
inner join intervals
    on
        counts.run = intervals.run
        and counts.kind = intervals.kind
        and counts.name = intervals.name
        and counts.retry_attempt = intervals.retry_attempt
