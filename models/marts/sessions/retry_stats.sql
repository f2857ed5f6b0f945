with sessions as (
    select * from {{ ref('fct_sessions') }}
),

counts as (
    select
        run,
        project,
        model,
        count(*) as sessions,
        count(*) filter (where has_trace) as sessions_with_trace,
        count(*) filter (where retry_count > 0) as sessions_with_retry,
        cast(sum(retry_count) as bigint) as retries,
        max(max_retry_attempt) as max_retry_attempt,
        count(*) filter (where error_count > 0) as sessions_with_error,
        cast(sum(error_count) as bigint) as errors,
        cast(sum(error_origin_count) as bigint) as error_origins
    from sessions
    group by run, project, model
),

intervals as (
    {{ rates('sessions', ['run'], session_task(), {
        'retry_rate': 'retry_count > 0', 'error_rate': 'error_count > 0'
    }) }}
)

select
    counts.*,
    intervals.retry_rate,
    intervals.retry_rate_low,
    intervals.retry_rate_high,
    intervals.error_rate,
    intervals.error_rate_low,
    intervals.error_rate_high
from counts
inner join intervals on counts.run = intervals.run
