with scores as (
    select * from {{ ref('fct_trajectory_scores') }}
),

session_deviations as (
    select
        session_id,
        status,
        step,
        count(*) as occurrences
    from {{ ref('fct_alignments') }}
    where status != 'matched'
    group by session_id, status, step
),

run_totals as (
    select
        run,
        count(*) as sessions_scored,
        count(is_success) as judged,
        count(*) filter (where is_success) as successes
    from scores
    group by run
),

deviations as (
    select
        scores.run,
        scores.project,
        scores.model,
        session_deviations.status,
        session_deviations.step,
        cast(sum(session_deviations.occurrences) as bigint) as occurrences,
        count(*) as sessions_with,
        count(scores.is_success) as judged_with,
        count(*) filter (where scores.is_success) as successes_with
    from session_deviations
    inner join scores on session_deviations.session_id = scores.session_id
    group by
        scores.run, scores.project, scores.model, session_deviations.status, session_deviations.step
),

counts as (
    select
        deviations.*,
        run_totals.sessions_scored,
        run_totals.judged - deviations.judged_with as judged_without,
        run_totals.successes - deviations.successes_with as successes_without
    from deviations
    inner join run_totals on deviations.run = run_totals.run
),

with_rates as (
    select
        *,
        {{ ratio('sessions_with', 'sessions_scored') }} as share_of_sessions,
        {{ ratio('successes_with', 'judged_with') }} as success_rate_with,
        {{ ratio('successes_without', 'judged_without') }} as success_rate_without
    from counts
)

select
    *,
    {%- for side in ['with', 'without'] %}
        {{ wilson('success_rate_' ~ side, 'judged_' ~ side, '-') }} as success_rate_{{ side }}_low,
        {{ wilson('success_rate_' ~ side, 'judged_' ~ side, '+') }} as success_rate_{{ side }}_high,
    {%- endfor %}
    row_number() over (partition by run order by sessions_with desc, status asc, step asc)
        as deviation_rank
from with_rates
