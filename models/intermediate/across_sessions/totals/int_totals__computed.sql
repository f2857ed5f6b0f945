-- Our own figures for the sessions of each file that states totals, one row a measure. They
-- cover the whole file, whatever the settings narrow it to or make its verdict.

with paths as (
    select distinct
        path,
        run_source
    from {{ ref('stg_raw__totals') }}
    -- A file's totals cover the copies and the replaced attempts in it, and ours don't.
    where session_id is null and path not in (
        select parts.path from {{ ref('int_sessions__parts') }} as parts
        inner join {{ ref('int_trials__uncounted') }} as uncounted
            on parts.session_id = uncounted.trial_id
    )
),

members as (
    select
        parts.path,
        coalesce(reports.session_id, parts.session_id) as session_id
    from {{ ref('int_sessions__parts') }} as parts
    inner join paths on parts.path = paths.path
    left join {{ ref('int_sessions__reports') }} as reports on parts.session_id = reports.report_id
    union
    select
        paths.path,
        sessions.session_id
    from {{ ref('int_sessions__named') }} as sessions
    inner join paths on sessions.run_source = paths.run_source
),

tasks as (
    select
        members.path,
        min(sessions.run) as run,
        count(*) as sessions,
        avg(cast(sessions.verdict as int)) as success_rate,
        sum(cast(sessions.verdict as int)) as successes,
        avg(sessions.score) as mean_score,
        sum(used.total_tokens) as total_tokens,
        sum(used.known_cost_usd) filter (where used.unpriced_calls = 0) as cost_usd
    from members
    inner join {{ ref('int_sessions__named') }} as sessions
        on members.session_id = sessions.session_id
    left join {{ ref('int_sessions__totals') }} as used on members.session_id = used.session_id
    group by members.path, coalesce(sessions.task_id, sessions.session_id)
)

{% for measure, figure in [
    ('sessions', 'sum(sessions)'),
    ('successes', 'sum(successes)'),
    ('success_rate', 'avg(success_rate)'),
    ('mean_score', 'avg(mean_score)'),
    ('total_tokens', 'coalesce(sum(total_tokens), 0)'),
    ('cost_usd', 'sum(cost_usd)'),
] %}
    select
        path,
        min(run) as run,
        '{{ measure }}' as measure,
        cast({{ figure }} as double) as computed
    from tasks
    group by path
    {% if not loop.last %}union all{% endif %}
{% endfor %}
