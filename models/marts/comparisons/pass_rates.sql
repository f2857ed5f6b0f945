{% set same_task = 'over (partition by run, dataset, task_id order by k)' %}

with draws as (
    select
        *,
        {{ each(count_to('trials')) }} as k
    from {{ ref('task_outcomes') }}
),

-- C(c, k) / C(n, k) is the product of (c - i) / (n - i) for i below k, which can't overflow.
chances as (
    select
        {%- for name, count in [('all_pass', 'successes'), ('all_fail', 'trials - successes')] %}
            case
                when k > {{ count }} then 0
                else exp(
                    sum(ln(greatest({{ count }} - k + 1, 1) / (trials - k + 1))) {{ same_task }}
                )
            end as {{ name }},
        {%- endfor %}
        *
    from draws
),

averages as (
    select
        run,
        project,
        model,
        k,
        count(*) as tasks,
        avg(1 - all_fail) as pass_at_k,
        avg(all_pass) as pass_hat_k,
        {{ effective_n('avg(all_fail)', 'all_fail', 'sum(trials)') }} as pass_at_k_n,
        {{ effective_n('avg(all_pass)', 'all_pass', 'sum(trials)') }} as pass_hat_k_n
    from chances
    group by run, project, model, k
)

select
    run,
    project,
    model,
    k,
    tasks,
    pass_at_k,
    {{ wilson('pass_at_k', 'pass_at_k_n', '-') }} as pass_at_k_low,
    {{ wilson('pass_at_k', 'pass_at_k_n', '+') }} as pass_at_k_high,
    pass_hat_k,
    {{ wilson('pass_hat_k', 'pass_hat_k_n', '-') }} as pass_hat_k_low,
    {{ wilson('pass_hat_k', 'pass_hat_k_n', '+') }} as pass_hat_k_high
from averages
