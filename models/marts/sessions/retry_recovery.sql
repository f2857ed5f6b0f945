with retries as (
    select * from {{ ref('fct_spans') }}
    where is_retry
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
    {{ rates('retries', ['run', 'kind', 'name', 'retry_attempt'], 'session_id', {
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
