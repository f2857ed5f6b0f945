-- Each run's mean on each score and measure, with the score's scale and direction. Those two are
-- the same for all runs of a benchmark.

with subjects as (
    select * from {{ ref('int_subjects__outcomes') }}
),

sizes as (
    select
        run,
        min(benchmark) as benchmark,
        count(*) as subjects,
        count(*) filter (where is_unfinished) as unfinished
    from subjects
    group by run
),

observed as (
    select
        measures.run,
        measures.name,
        measures.is_measure,
        min(measures.value) as lowest,
        max(measures.value) as highest,
        count(*) filter (where subjects.is_unfinished) as unfinished
    from {{ ref('int_measures') }} as measures
    inner join subjects on measures.subject_id = subjects.subject_id
    group by measures.run, measures.name, measures.is_measure
),

-- A session passes on a high score, unless a rule of the settings sets the bar.
logged as (
    select
        sessions.benchmark,
        case when verdicts.is_ruled then sessions.score_name else verdicts.score_name end as name,
        bool_or(not verdicts.is_ruled and verdicts.verdict is not null) as gives_verdicts,
        bool_or(sessions.verdict_basis = 'reward') as is_reward,
        bool_or(verdicts.is_graded) as is_graded
    from {{ ref('int_sessions__verdicts') }} as verdicts
    inner join {{ ref('int_sessions__in_runs') }} as sessions
        on verdicts.session_id = sessions.session_id
    group by
        sessions.benchmark,
        case when verdicts.is_ruled then sessions.score_name else verdicts.score_name end
),

evidence as (
    select
        observed.run,
        observed.name,
        observed.is_measure,
        sizes.benchmark,
        min(observed.lowest) over same_score as lowest,
        max(observed.highest) over same_score as highest,
        stated.better as stated_better,
        stated.scale_min as stated_min,
        stated.scale_max as stated_max,
        case
            when observed.is_measure then null
            when rules.lowest is not null and rules.highest is null then 'higher'
            when rules.lowest is null and rules.highest is not null then 'lower'
            when rules.score is null and logged.gives_verdicts then 'higher'
        end as passing_side,
        rules.score is null and logged.is_reward as is_reward,
        coalesce(logged.is_graded, false) as is_graded,
        sizes.subjects,
        sizes.unfinished - observed.unfinished as missing_unfinished
    from observed
    inner join sizes on observed.run = sizes.run
    left join {{ ref('stg_raw__score_scales') }} as stated on observed.name = stated.name
    left join {{ ref('int_benchmarks__verdict_rules') }} as rules
        on sizes.benchmark = rules.benchmark and observed.name = rules.score
    left join logged on sizes.benchmark = logged.benchmark and observed.name = logged.name
    window same_score as (partition by sizes.benchmark, observed.name, observed.is_measure)
),

-- The least and greatest values seen are no bounds. Only a score that stays within 0 and 1 in all
-- runs is taken to be on that scale, and only if the settings give it no other.
assumed as (
    select
        *,
        case
            when is_measure then coalesce(stated_min, 0)
            when coalesce(stated_min, stated_max) is null then 0
            else stated_min
        end as assumed_min,
        case
            when is_measure then coalesce(stated_max, case when name = 'f1' then 1 end)
            when coalesce(stated_min, stated_max) is null then 1
            else stated_max
        end as assumed_max
    from evidence
),

fitted as (
    select
        *,
        coalesce(lowest >= assumed_min - 1e-9, true)
        and coalesce(highest <= assumed_max + 1e-9, true) as fits
    from assumed
),

scales as (
    select
        *,
        case when fits then assumed_min end as scale_min,
        case when fits then assumed_max end as scale_max
    from fitted
)

select
    means.*,
    scales.benchmark,
    scales.is_graded,
    scales.subjects - means.n as missing,
    scales.missing_unfinished,
    coalesce(
        scales.stated_better,
        scales.passing_side,
        case
            when means.is_measure and means.name != 'f1' then 'lower'
            when means.is_measure or scales.is_reward then 'higher'
        end
    ) as better,
    scales.passing_side,
    not scales.fits and coalesce(scales.stated_min, scales.stated_max) is not null as is_off_scale
from ({{ means(ref('int_measures__by_task'), 'scales') }}) as means
inner join scales on means.run = scales.run and means.name = scales.name
