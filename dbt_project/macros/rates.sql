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
    the task means. It is at most what independent trials would be worth, in these numbers a task.
    An aggregate over one row a task, where `trials` is that task's.
#}
{% macro effective_n(task_mean, trials) -%}
    {%- set tasks = 'count(' ~ task_mean ~ ')' -%}
    {%- set rate = 'avg(' ~ task_mean ~ ')' -%}
    {%- set variance = 'var_samp(' ~ task_mean ~ ')' -%}
    case
        when max({{ trials }}) <= 1 or coalesce({{ variance }}, 0) < 1e-20 then {{ tasks }}
        else least(
            pow({{ tasks }}, 2) / sum({{ tracemart.ratio(1, trials) }}),
            {{ rate }} * (1 - {{ rate }}) * {{ tasks }} / {{ variance }}
        )
    end
{%- endmacro %}


{#
    A query that gives, for each group of `relation` and each `name: condition` of `conditions`,
    the columns name, name_low and name_high. Rows where a condition is NULL don't count for it.
    Rows that share a `task` are trials of it, and each task weighs the same however many it has.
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
            {%- set trials = name ~ '_trials' %}
            -- Exact or else rounded, or the order of adding would break ties between runs.
            case
                when min(nullif({{ trials }}, 0)) = max({{ trials }})
                    then {{ tracemart.ratio('sum(' ~ name ~ '_hits)', 'sum(' ~ trials ~ ')') }}
                else round(avg({{ name }}_mean), 14)
            end as {{ name }},
            {{ tracemart.effective_n(name ~ '_mean', trials) }} as {{ name }}_n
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
{% macro session_task(dataset='dataset') -%}
    coalesce({{ dataset }} || '|' || task_id, task_id, session_id)
{%- endmacro %}


{#
    Like `rates`, for a share of events, where every row weighs the same. Rows of one `cluster` may
    go together, so n is p(1 - p) / SE², with the cluster-robust SE of a ratio.
#}
{% macro pooled_rates(relation, by, cluster, conditions) -%}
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
            {%- set hits, rows = name ~ '_hits', name ~ '_rows' %}
            {%- set total = 'sum(' ~ rows ~ ')' %}
            {%- set rate = '(' ~ tracemart.ratio('sum(' ~ hits ~ ')', total) ~ ')' %}
            {%- set clusters = 'count(nullif(' ~ rows ~ ', 0))' %}
            {%- set squares -%}
                (
                    sum({{ hits }} * {{ hits }}) - 2 * {{ rate }} * sum({{ hits }} * {{ rows }})
                    + pow({{ rate }}, 2) * sum({{ rows }} * {{ rows }})
                )
            {%- endset %}
            {#- Kish's (1965) size is the number of equal clusters that these are worth. #}
            {%- set kish = tracemart.ratio('pow(' ~ total ~ ', 2)', 'sum(' ~ rows ~ ' * ' ~ rows ~ ')') %}
            {{ rate }} as {{ name }},
            case
                when max({{ rows }}) <= 1 or {{ squares }} < 1e-9 then {{ kish }}
                else least(
                    {{ total }},
                    {{ kish }} * {{ total }} / {{ clusters }},
                    {{ rate }} * (1 - {{ rate }}) * pow({{ total }}, 2) * ({{ clusters }} - 1)
                    / ({{ clusters }} * {{ squares }})
                )
            end as {{ name }}_n
            {%- endfor %}
        from (
            select
                {{ groups }}
                {%- for name, condition in conditions.items() %},
                count({{ condition }}) as {{ name }}_rows,
                count(*) filter (where {{ condition }}) as {{ name }}_hits
                {%- endfor %}
            from {{ relation }}
            group by {{ groups }}, {{ cluster }}
        ) as by_cluster
        group by {{ groups }}
    ) as by_group
{%- endmacro %}
