-- The score that stands for a run where it has no verdicts, or where those were cut from a graded
-- score that nobody set a bar for. Runs of one benchmark get the same.

with benchmarks as (
    select
        run,
        min(benchmark) as benchmark
    from {{ ref('int_subjects') }}
    group by run
),

graded as (
    select distinct
        sessions.benchmark,
        verdicts.score_name
    from {{ ref('int_sessions__verdicts') }} as verdicts
    inner join {{ ref('int_sessions__in_runs') }} as sessions
        on verdicts.session_id = sessions.session_id
    where verdicts.is_graded
),

candidates as (
    select
        benchmarks.benchmark,
        means.name,
        count(graded.score_name) > 0 as is_graded,
        sum(means.n) as n
    from {{ ref('int_measures__means') }} as means
    inner join benchmarks on means.run = benchmarks.run
    left join graded on benchmarks.benchmark = graded.benchmark and means.name = graded.score_name
    where not means.is_measure
    group by benchmarks.benchmark, means.name
),

ranked as (
    select
        *,
        row_number() over (
            partition by benchmark
            order by
                is_graded desc, lower(name) = 'score' desc,
                {{ has_match('lower(name)', 'overall|total|final|average|composite') }} desc,
                {{ has_match('lower(name)', 'accuracy|correct') }} desc,
                n desc, name asc
        ) as preference
    from candidates
)

select
    benchmarks.run,
    benchmarks.benchmark,
    means.name,
    ranked.is_graded,
    means.n,
    means.mean,
    means.mean_low,
    means.mean_high,
    means.missing,
    means.missing_unfinished
from benchmarks
left join ranked on benchmarks.benchmark = ranked.benchmark and ranked.preference = 1
left join {{ ref('int_measures__means') }} as means
    on benchmarks.run = means.run and ranked.name = means.name
