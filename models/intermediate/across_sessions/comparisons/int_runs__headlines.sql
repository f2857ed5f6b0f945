-- The one figure that stands for each run: its accuracy, its success rate, or a mean score.

with benchmarks as (
    select
        run,
        min(benchmark) as benchmark,
        count(distinct case when is_success is not null then coalesce(task, subject_id) end)
            as judged_tasks
    from {{ ref('int_subjects__outcomes') }}
    group by run
),

-- A source's score may have the name of one of our measures, such as f1.
means as (
    select * from {{ ref('int_measures__means') }}
    where not is_measure
),

candidates as (
    select
        benchmark,
        name,
        is_graded,
        row_number() over (
            partition by benchmark
            order by
                is_graded desc, lower(name) = 'score' desc,
                {{ has_match('lower(name)', 'overall|total|final|average|composite') }} desc,
                {{ has_match('lower(name)', 'accuracy|correct') }} desc,
                sum(n) desc, name asc
        ) as preference
    from means
    group by benchmark, name, is_graded
),

-- The score that stands for a run where it has no verdicts, or where those were cut from a graded
-- score that nobody set a bar for. Runs of one benchmark get the same.
scores as (
    select
        benchmarks.run,
        benchmarks.benchmark,
        benchmarks.judged_tasks,
        means.name,
        means.better,
        candidates.is_graded,
        means.n,
        means.tasks,
        means.mean,
        means.mean_low,
        means.mean_high,
        means.missing,
        means.missing_unfinished
    from benchmarks
    left join candidates
        on benchmarks.benchmark = candidates.benchmark and candidates.preference = 1
    left join means on benchmarks.run = means.run and candidates.name = means.name
),

measures as (
    select * from {{ ref('int_measures__means') }}
    where is_measure
),

figures as (
    select
        run,
        'answers' as basis,
        correct as successes,
        scored + tasks - tasks_scored as attempts,
        accuracy_over_all_tasks as value,
        accuracy_over_all_tasks_low as value_low,
        accuracy_over_all_tasks_high as value_high,
        coverage,
        unfair_answers as unfair_attempts,
        fair_accuracy as fair_value,
        fair_accuracy_low as fair_value_low,
        fair_accuracy_high as fair_value_high
    from {{ ref('int_runs__accuracy') }}
    union all
    select
        run,
        'sessions' as basis,
        successes,
        sessions_counted as attempts,
        success_rate_over_all_sessions as value,
        success_rate_over_all_sessions_low as value_low,
        success_rate_over_all_sessions_high as value_high,
        least(coverage, task_coverage) as coverage,
        unfair_sessions as unfair_attempts,
        fair_success_rate as fair_value,
        fair_success_rate_low as fair_value_low,
        fair_success_rate_high as fair_value_high
    from {{ ref('int_runs__success_rates') }}
    -- Crashes count against a rate, but without any verdict there is none.
    where sessions_scored > 0
    union all
    select
        run,
        'score' as basis,
        cast(null as bigint) as successes,
        n as attempts,
        mean as value,
        mean_low as value_low,
        mean_high as value_high,
        {{ ratio('n', 'n + missing') }} as coverage,
        cast(null as bigint) as unfair_attempts,
        cast(null as double) as fair_value,
        cast(null as double) as fair_value_low,
        cast(null as double) as fair_value_high
    from scores
),

chosen as (
    select
        *,
        row_number() over (partition by run order by basis = 'score', basis) as preference
    from figures
    where value is not null
)

select
    runs.run,
    runs.project,
    runs.model,
    coalesce(scores.benchmark, runs.project) as benchmark,
    chosen.basis,
    case when chosen.basis = 'score' or scores.is_graded then scores.name end as score,
    chosen.successes,
    chosen.attempts,
    chosen.value,
    chosen.value_low,
    chosen.value_high,
    chosen.coverage,
    chosen.unfair_attempts,
    chosen.fair_value,
    chosen.fair_value_low,
    chosen.fair_value_high,
    -- A mean that leaves out a run's crashes would flatter it, so such a run gets no place.
    chosen.basis != 'score' or scores.missing_unfinished = 0 as has_place,
    case
        when chosen.basis = 'score' then scores.tasks
        when chosen.basis is not null then scores.judged_tasks
    end as tasks_judged,
    case
        when chosen.basis = 'score' then scores.better
        when chosen.basis is not null then 'higher'
    end as better,
    tokens.mean as mean_tokens,
    case when costs.n >= coalesce(tokens.n, 0) then costs.mean end as mean_cost_usd
from {{ ref('int_runs') }} as runs
left join chosen on runs.run = chosen.run and chosen.preference = 1
left join scores on runs.run = scores.run
left join measures as tokens on runs.run = tokens.run and tokens.name = 'total_tokens'
left join measures as costs on runs.run = costs.run and costs.name = 'cost_usd'
