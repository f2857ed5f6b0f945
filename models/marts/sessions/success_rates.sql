with sessions as (
    select * from {{ ref('fct_sessions') }}
),

counts as (
    select
        run,
        project,
        model,
        count(*) as sessions,
        count(*) filter (where not has_trace) as sessions_without_trace,
        count(is_success) as sessions_scored,
        count(*) filter (where is_success) as successes,
        {{ distinct_values('success_basis') }} as success_basis
    from sessions
    group by run, project, model
),

intervals as (
    {{ rates('sessions', ['run'], session_task(), {'success_rate': 'is_success'}) }}
)

select
    counts.*,
    intervals.success_rate,
    intervals.success_rate_low,
    intervals.success_rate_high
from counts
inner join intervals on counts.run = intervals.run
