with totals as (
    select
        run_a,
        run_b,
        count(*) as tasks,
        count(*) filter (where mean_a > mean_b) as only_a,
        count(*) filter (where mean_a < mean_b) as only_b,
        avg(mean_a) as rate_a,
        avg(mean_b) as rate_b,
        avg(mean_a - mean_b) as difference,
        stddev_samp(mean_a - mean_b) / sqrt(count(*)) as standard_error,
        max(greatest(trials_a, trials_b)) > 1 as has_trials
    from {{ ref('int_pairs__tasks') }}
    group by run_a, run_b
),

-- When every task differs by the same amount, t is undefined, and only the signs can be tested.
methods as (
    select
        *,
        case
            when not has_trials then 'mcnemar'
            when standard_error > 1e-12 then 'paired_t'
            else 'sign'
        end as method,
        {{ ratio('only_a + 1', 'tasks + 2') }} as adjusted_a,
        {{ ratio('only_b + 1', 'tasks + 2') }} as adjusted_b
    from totals
),

-- Without trials the interval is Bonett and Price's (2012): Wald's, with one more task each way.
margins as (
    select
        *,
        case method when 'mcnemar' then adjusted_a - adjusted_b else difference end as centre,
        case method
            when 'paired_t' then t_critical(tasks - 1) * standard_error
            when 'mcnemar'
                then {{ z95() }} * sqrt(
                    (adjusted_a + adjusted_b - pow(adjusted_a - adjusted_b, 2)) / (tasks + 2)
                )
        end as margin
    from methods
)

select
    run_a,
    run_b,
    method,
    tasks,
    only_a,
    only_b,
    rate_a,
    rate_b,
    difference,
    case when margin is not null then greatest(centre - margin, -1) end as difference_low,
    case when margin is not null then least(centre + margin, 1) end as difference_high,
    case method
        when 'paired_t' then t_test_p(difference / standard_error, tasks - 1)
        else sign_test_p(only_a, only_b)
    end as p_value,
    case
        when method = 'paired_t' then margin
        when smallest_significant_lead(only_a + only_b) <= tasks
            then {{ ratio('smallest_significant_lead(only_a + only_b)', 'tasks') }}
    end as smallest_detectable
from margins
