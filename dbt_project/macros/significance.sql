{# Tests of a difference. Both give the same columns, after those in `by`. #}

{# `tasks` has a row a task: mean_a, mean_b, trials_a, trials_b, and is_rate for scores of 0 or 1. #}
{% macro paired_tests(tasks, by) -%}
    with totals as (
        select
            {{ by }},
            count(*) as tasks,
            -- Rounded, or the order of adding would tell equal means apart.
            count(*) filter (where round(mean_a - mean_b, 10) > 0) as only_a,
            count(*) filter (where round(mean_a - mean_b, 10) < 0) as only_b,
            avg(mean_a) as mean_a,
            avg(mean_b) as mean_b,
            avg(mean_a - mean_b) as difference,
            stddev_samp(mean_a - mean_b) / sqrt(count(*)) as standard_error,
            bool_and(is_rate) as is_rate,
            max(greatest(trials_a, trials_b)) > 1 as has_trials
        from {{ tasks }}
        group by {{ by }}
    ),

    -- When every task differs by the same amount, t is undefined, and only the signs can be tested.
    methods as (
        select
            *,
            case
                when is_rate and not has_trials then 'mcnemar'
                when standard_error > 1e-12 * greatest(abs(mean_a), 1) then 'paired_t'
                else 'sign'
            end as method,
            {{ tracemart.ratio('only_a + 1', 'tasks + 2') }} as adjusted_a,
            {{ tracemart.ratio('only_b + 1', 'tasks + 2') }} as adjusted_b
        from totals
    ),

    -- McNemar's interval is Bonett and Price's (2012): Wald's, with one more task each way.
    margins as (
        select
            *,
            case method when 'mcnemar' then adjusted_a - adjusted_b else difference end as centre,
            case method
                when 'paired_t' then t_critical(nullif(tasks, 1) - 1) * standard_error
                when 'mcnemar' then {{ tracemart.z95() }} * sqrt(
                    (adjusted_a + adjusted_b - pow(adjusted_a - adjusted_b, 2)) / (tasks + 2)
                )
            end as margin
        from methods
    )

    select
        {{ by }},
        method,
        is_rate,
        tasks,
        only_a,
        only_b,
        mean_a,
        mean_b,
        difference,
        case when is_rate and centre - margin < -1 then -1 else centre - margin end as difference_low,
        case when is_rate and centre + margin > 1 then 1 else centre + margin end as difference_high,
        case method
            when 'paired_t'
                then t_test_p(difference / nullif(standard_error, 0), nullif(tasks, 1) - 1)
            else sign_test_p(only_a, only_b)
        end as p_value,
        case
            -- No two rates are further apart than 1.
            when method = 'paired_t' then case when not is_rate or margin <= 1 then margin end
            when is_rate and smallest_significant_lead(only_a + only_b) <= tasks
                then {{ tracemart.ratio('smallest_significant_lead(only_a + only_b)', 'tasks') }}
        end as smallest_detectable
    from margins
{%- endmacro %}


{#
    `pairs` has is_rate, and tasks, mean, standard_deviation, mean_low and mean_high, each ending in
    _a and _b. Rates get Newcombe's (1998) interval, from their Wilson intervals; others get Welch's.
#}
{% macro unpaired_tests(pairs, by) -%}
    with variances as (
        select
            *,
            mean_a - mean_b as difference,
            pow(standard_deviation_a, 2) / tasks_a as variance_a,
            pow(standard_deviation_b, 2) / tasks_b as variance_b
        from {{ pairs }}
    ),

    methods as (
        select
            *,
            sqrt(variance_a + variance_b) as standard_error,
            case
                when not is_rate and variance_a + variance_b > 1e-24 * greatest(pow(mean_a, 2), 1)
                    then pow(variance_a + variance_b, 2) / (
                        pow(variance_a, 2) / (tasks_a - 1) + pow(variance_b, 2) / (tasks_b - 1)
                    )
            end as degrees,
            case when is_rate then cast(round(mean_a * tasks_a) as bigint) end as successes_a,
            case when is_rate then cast(round(mean_b * tasks_b) as bigint) end as successes_b
        from variances
    ),

    margins as (
        select
            *,
            case
                when is_rate then sqrt(pow(mean_a - mean_low_a, 2) + pow(mean_high_b - mean_b, 2))
                else t_critical(degrees) * standard_error
            end as below,
            case
                when is_rate then sqrt(pow(mean_high_a - mean_a, 2) + pow(mean_b - mean_low_b, 2))
                else t_critical(degrees) * standard_error
            end as above
        from methods
    )

    select
        {{ by }},
        case when is_rate then 'newcombe' when degrees > 0 then 'welch' else 'permutation' end
            as method,
        is_rate,
        cast(null as bigint) as tasks,
        cast(null as bigint) as only_a,
        cast(null as bigint) as only_b,
        mean_a,
        mean_b,
        difference,
        difference - below as difference_low,
        difference + above as difference_high,
        case
            when is_rate then newcombe_p(successes_a, tasks_a, successes_b, tasks_b)
            when degrees > 0 then t_test_p(difference / nullif(standard_error, 0), degrees)
            -- Where neither run varies, the question is how often chance would part them so cleanly.
            when standard_error is not null and round(difference, 10) != 0
                then fisher_p(tasks_a, tasks_a, 0, tasks_b)
            else 1
        end as p_value,
        case when difference < 0 then above else below end as smallest_detectable
    from margins
{%- endmacro %}


{# The rows of `tests`, with Holm's (1979) correction of p_value within each `family`. #}
{% macro holm(tests, family, untested=0) -%}
    select
        *,
        least(max(scaled_p) over (partition by {{ family }} order by p_value), 1) as p_value_holm
    from (
        select
            *,
            p_value * (
                count(*) over (partition by {{ family }}) + {{ untested }} + 1
                - rank() over (partition by {{ family }} order by p_value)
            ) as scaled_p
        from {{ tests }}
        where p_value is not null
    ) as scaled
{%- endmacro %}


{% macro verdict(difference, p_value, above='better', below='worse') -%}
    case
        when {{ p_value }} < 0.05 and {{ difference }} > 0 then '{{ above }}'
        when {{ p_value }} < 0.05 and {{ difference }} < 0 then '{{ below }}'
        else 'no detectable difference'
    end
{%- endmacro %}
