{# Shapes that several marts share, differing only in what they group by. #}

{% macro error_counts(by) -%}
    select
        run,
        project,
        model,
        {{ by | join(', ') }},
        count(*) as errors,
        count(*) filter (where is_error_origin) as error_origins,
        count(distinct session_id) as sessions_with_error
    from {{ ref('fct_spans') }}
    where is_error
    group by run, project, model, {{ by | join(', ') }}
{%- endmacro %}


{# `value` gives a task's `group`, or several of them, from the columns of int_runs__tasks. #}
{% macro accuracy_by(group, value) -%}
    with tasks as (
        select run, task_id, {{ value }} as {{ group }} from {{ ref('int_runs__tasks') }}
    ),

    answers as (
        select answers.run, answers.task_id, answers.exact_match, answers.is_correct, tasks.{{ group }}
        from {{ ref('fct_answers') }} as answers
        inner join tasks on answers.run = tasks.run and answers.task_id = tasks.task_id
        where answers.is_counted
    )

    select
        runs.run,
        runs.project,
        runs.model,
        runs.dataset,
        totals.{{ group }},
        totals.tasks,
        coalesce(counts.scored, 0) as scored,
        {{ tracemart.ratio('coalesce(counts.tasks_scored, 0)', 'totals.tasks') }} as coverage,
        coalesce(counts.exact_matches, 0) as exact_matches,
        coalesce(counts.correct, 0) as correct,
        intervals.accuracy,
        intervals.accuracy_low,
        intervals.accuracy_high
    from (
        select run, {{ group }}, count(*) as tasks from tasks group by run, {{ group }}
    ) as totals
    inner join {{ ref('dim_runs') }} as runs on totals.run = runs.run
    left join (
        select
            run,
            {{ group }},
            count(is_correct) as scored,
            count(distinct task_id) filter (where is_correct is not null) as tasks_scored,
            count(*) filter (where exact_match) as exact_matches,
            count(*) filter (where is_correct) as correct
        from answers
        group by run, {{ group }}
    ) as counts on totals.run = counts.run and totals.{{ group }} = counts.{{ group }}
    left join (
        {{ tracemart.rates('answers', ['run', group], 'task_id', {'accuracy': 'is_correct'}) }}
    ) as intervals on totals.run = intervals.run and totals.{{ group }} = intervals.{{ group }}
{%- endmacro %}


{% macro percentile(value, percent) -%}
    percentile_cont({{ percent / 100 }}) within group (order by cast({{ value }} as double))
{%- endmacro %}


{# Whether a task counts, where the settings may narrow its dataset to a list. #}
{% macro is_listed(task_id, tasks) -%}
    coalesce({{ tracemart.item_count(tasks) }} = 0 or array_contains({{ tasks }}, {{ task_id }}), true)
{%- endmacro %}
