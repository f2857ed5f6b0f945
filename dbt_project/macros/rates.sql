{# NULL, never 0, without a denominator. #}
{% macro ratio(numerator, denominator) -%}
    cast({{ numerator }} as double) / nullif({{ denominator }}, 0)
{%- endmacro %}


{% macro z95() -%}
    cast(1.959964 as double)
{%- endmacro %}


{# One end of Wilson's (1927) score interval. `side` is '-' or '+'. #}
{% macro wilson(rate, n, side) -%}
    {%- set z = tracemart.z95() -%}
    {%- set end = 0 if side == '-' else 1 -%}
    case
        when {{ rate }} = {{ end }} then {{ end }}
        else (
            {{ rate }} + pow({{ z }}, 2) / (2 * {{ n }})
            {{ side }} {{ z }} * sqrt(
                {{ rate }} * (1 - {{ rate }}) / {{ n }} + pow({{ z }} / (2 * {{ n }}), 2)
            )
        ) / (1 + pow({{ z }}, 2) / {{ n }})
    end
{%- endmacro %}


{#
    Trials of one task aren't independent, so an interval's n is p(1 - p) / SE², with SE taken over
    the task means. An aggregate over one row a task.
#}
{% macro effective_n(rate, task_mean, trials) -%}
    {%- set tasks = 'count(' ~ task_mean ~ ')' -%}
    {%- set variance = 'var_samp(' ~ task_mean ~ ')' -%}
    case
        when {{ trials }} = {{ tasks }} or coalesce({{ variance }}, 0) < 1e-20 then {{ tasks }}
        else least({{ trials }}, {{ rate }} * (1 - {{ rate }}) * {{ tasks }} / {{ variance }})
    end
{%- endmacro %}


{#
    A query that gives, for each group of `relation` and each `name: condition` of `conditions`,
    the columns name, name_low and name_high. Rows where a condition is NULL don't count for it.
    Rows that share a `task` are trials of it.
#}
{% macro rates(relation, by, task, conditions) -%}
    {%- set groups = by | join(', ') -%}
    select
        {{ groups }}
        {%- for name in conditions %},
        {{ name }},
        {{ tracemart.wilson(name, name ~ '_n', '-') }} as {{ name }}_low,
        {{ tracemart.wilson(name, name ~ '_n', '+') }} as {{ name }}_high
        {%- endfor %}
    from (
        select
            {{ groups }}
            {%- for name in conditions %},
            {%- set trials = 'sum(' ~ name ~ '_trials)' %}
            {%- set rate = tracemart.ratio('sum(' ~ name ~ '_hits)', trials) %}
            {{ rate }} as {{ name }},
            {{ tracemart.effective_n(rate, name ~ '_mean', trials) }} as {{ name }}_n
            {%- endfor %}
        from (
            select
                {{ groups }}
                {%- for name, condition in conditions.items() %},
                count({{ condition }}) as {{ name }}_trials,
                count(*) filter (where {{ condition }}) as {{ name }}_hits,
                avg(cast({{ condition }} as int)) as {{ name }}_mean
                {%- endfor %}
            from {{ relation }}
            group by {{ groups }}, {{ task }}
        ) as by_task
        group by {{ groups }}
    ) as by_group
{%- endmacro %}


{# What makes sessions trials of one thing. A session without a task stands alone. #}
{% macro session_task() -%}
    coalesce(task_id, session_id)
{%- endmacro %}


{% macro verdict(difference, p_value) -%}
    case
        when {{ p_value }} < 0.05 and {{ difference }} > 0 then 'better'
        when {{ p_value }} < 0.05 and {{ difference }} < 0 then 'worse'
        else 'no detectable difference'
    end
{%- endmacro %}
