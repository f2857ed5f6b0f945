{#
    Means of scores, and tests between two runs' means. The models call these, and so does
    tracemart/warehouse/on_demand.py, for comparisons that only a command asks for.
#}

{# `measures` has run, name, task, subject_id, value and is_measure. A NULL task stands alone. #}
{% macro task_means(measures) -%}
    select
        run,
        name,
        is_measure,
        task,
        count(*) as trials,
        avg(value) as task_mean,
        bool_and(value in (0, 1) and not is_measure) as is_rate
    from {{ measures }}
    where task is not null
    group by run, name, is_measure, task
    union all
    select run, name, is_measure, task, 1, value, value in (0, 1) and not is_measure
    from {{ measures }}
    where task is null
{%- endmacro %}


{#
    The interval is Wilson's for a score of only 0 and 1, and else Student's, over the task means.
    It ends where the scale does. `scales` has one row of scale_min and scale_max a run and name.
#}
{% macro means(task_means, scales) -%}
    select
        totals.*,
        scale_min,
        scale_max,
        {%- for name, side in [('mean_low', '-'), ('mean_high', '+')] %}
        {%- set bound = 'scale_min' if side == '-' else 'scale_max' %}
        {%- set end -%}
        case
            when is_rate then {{ tracemart.wilson('mean', 'effective_n', side) }}
            else mean {{ side }} t_critical(nullif(tasks, 1) - 1) * standard_deviation / sqrt(tasks)
        end
        {%- endset %}
        {{ tracemart.cut_at(end, bound, side) }} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from (
        select
            run,
            name,
            is_measure,
            bool_and(is_rate) as is_rate,
            count(task) > 0 as has_tasks,
            cast(sum(trials) as bigint) as n,
            count(*) as tasks,
            avg(task_mean) as mean,
            stddev_samp(task_mean) as standard_deviation,
            case when bool_and(is_rate) then {{ tracemart.effective_n('task_mean', 'trials') }} end
                as effective_n
        from {{ task_means }}
        group by run, name, is_measure
    ) as totals
    left join {{ scales }} as bounds on totals.run = bounds.run and totals.name = bounds.name
{%- endmacro %}


{# The low ('-') or high ('+') end of an interval, cut at a bound. Either may be NULL. #}
{% macro cut_at(end, bound, side) -%}
    case
        when {{ end }} {{ '<' if side == '-' else '>' }} {{ bound }} then {{ bound }}
        else {{ end }}
    end
{%- endmacro %}


{# For each of the `pairs` and each name: by task if the runs share tasks, or unpaired without any. #}
{% macro compare_means(pairs, task_means, means) -%}
    {%- set by = 'run_a, run_b, name, least_difference, greatest_difference' -%}
    with both_means as (
        select
            pairs.run_a,
            pairs.run_b,
            a.name,
            a.is_rate and b.is_rate as is_rate,
            a.has_tasks or b.has_tasks as has_tasks,
            a.scale_min - b.scale_max as least_difference,
            a.scale_max - b.scale_min as greatest_difference
            {%- for column in ['tasks', 'mean', 'standard_deviation', 'mean_low', 'mean_high'] %},
            a.{{ column }} as {{ column }}_a,
            b.{{ column }} as {{ column }}_b
            {%- endfor %}
        from {{ pairs }} as pairs
        inner join {{ means }} as a on pairs.run_a = a.run
        inner join {{ means }} as b
            on pairs.run_b = b.run and a.name = b.name and a.is_measure = b.is_measure
    ),

    shared_tasks as (
        select
            both_means.run_a,
            both_means.run_b,
            both_means.name,
            both_means.is_rate,
            both_means.least_difference,
            both_means.greatest_difference,
            a.trials as trials_a,
            b.trials as trials_b,
            a.task_mean as mean_a,
            b.task_mean as mean_b
        from both_means
        inner join {{ task_means }} as a on both_means.run_a = a.run and both_means.name = a.name
        inner join {{ task_means }} as b
            on both_means.run_b = b.run and a.name = b.name and a.task = b.task
        where both_means.has_tasks
    ),

    unpaired as (
        select * from both_means where not has_tasks
    ),

    uncut as (
        select * from ({{ tracemart.paired_tests('shared_tasks', by) }}) as paired
        union all
        select * from ({{ tracemart.unpaired_tests('unpaired', by) }}) as unpaired
    )

    select
        run_a,
        run_b,
        name,
        method,
        is_rate,
        tasks,
        only_a,
        only_b,
        mean_a,
        mean_b,
        difference,
        {{ tracemart.cut_at('difference_low', 'least_difference', '-') }} as difference_low,
        {{ tracemart.cut_at('difference_high', 'greatest_difference', '+') }} as difference_high,
        p_value,
        smallest_detectable
    from uncut
{%- endmacro %}


{# An aggregate: the mean of a subject's own scores, or else of its spans'. Absurd ones are left out. #}
{% macro subject_mean(value, span_id) -%}
    coalesce(
        avg({{ value }}) filter (where {{ span_id }} is null and {{ tracemart.is_sane(value) }}),
        avg({{ value }}) filter (where {{ tracemart.is_sane(value) }})
    )
{%- endmacro %}


{# A larger score would overflow a variance. NaN fails this too. #}
{% macro is_sane(value) -%}
    abs({{ value }}) <= 1e15
{%- endmacro %}
