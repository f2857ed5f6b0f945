with scores as (
    select * from {{ ref('fct_trajectory_scores') }}
),

session_deviations as (
    select
        session_id,
        status,
        step,
        count(*) as occurrences
    from {{ ref('int_alignments') }}
    where status != 'matched'
    group by session_id, status, step
),

run_totals as (
    select
        run,
        count(*) as sessions_scored,
        count(is_success) as judged,
        count(*) filter (where is_success) as successes,
        count(task_id) > count(distinct task_id) as has_trials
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
),

-- Only intervals over trials need every session set against every deviation; others need counts.
trials as (
    select
        deviations.run,
        deviations.status,
        deviations.step,
        coalesce(scores.task_id, scores.session_id) as task,
        case when shown.step is not null then scores.is_success end as success_with,
        case when shown.step is null then scores.is_success end as success_without
    from deviations
    inner join run_totals on deviations.run = run_totals.run and run_totals.has_trials
    inner join scores on deviations.run = scores.run
    left join session_deviations as shown
        on
            scores.session_id = shown.session_id
            and deviations.status = shown.status
            and deviations.step = shown.step
),

over_trials as (
    {{ pooled_rates('trials', ['run', 'status', 'step'], 'task', {
        'rate_with': 'success_with', 'rate_without': 'success_without'
    }) }}
)

select
    with_rates.*,
    {%- for side in ['with', 'without'] %}
        {%- for end, sign in [('low', '-'), ('high', '+')] %}
            coalesce(
                over_trials.rate_{{ side }}_{{ end }},
                {{ wilson('with_rates.success_rate_' ~ side, 'with_rates.judged_' ~ side, sign) }}
            ) as success_rate_{{ side }}_{{ end }},
        {%- endfor %}
    {%- endfor %}
    row_number() over (
        partition by with_rates.run
        order by with_rates.sessions_with desc, with_rates.status asc, with_rates.step asc
    ) as deviation_rank
from with_rates
left join over_trials
    on
        with_rates.run = over_trials.run
        and with_rates.status = over_trials.status
        and with_rates.step = over_trials.step
