with scores as (
    select * from {{ ref('fct_trajectory_scores') }}
),

runs as (
    select * from {{ ref('dim_runs') }}
    where sessions > 0
),

totals as (
    select
        run,
        count(*) as sessions_scored,
        count(*) filter (where exact_match) as exact_matches,
        count(*) filter (where in_order_match) as in_order_matches,
        count(*) filter (where any_order_match) as any_order_matches,
        avg(precision) as avg_precision,
        avg(recall) as avg_recall,
        avg(f1) as avg_f1,
        avg(single_tool_use) as avg_single_tool_use
    from scores
    group by run
),

intervals as (
    {{ rates('scores', ['run'], session_task(dataset='project'), {
        'exact_match_rate': 'exact_match',
        'in_order_match_rate': 'in_order_match',
        'any_order_match_rate': 'any_order_match',
    }) }}
)

select
    runs.run,
    runs.project,
    runs.model,
    runs.sessions,
    totals.sessions_scored,
    {%- for match in ['exact', 'in_order', 'any_order'] %}
        totals.{{ match }}_matches,
        intervals.{{ match }}_match_rate,
        intervals.{{ match }}_match_rate_low,
        intervals.{{ match }}_match_rate_high,
    {%- endfor %}
    totals.avg_precision,
    totals.avg_recall,
    totals.avg_f1,
    totals.avg_single_tool_use
from runs
inner join totals on runs.run = totals.run
inner join intervals on runs.run = intervals.run
