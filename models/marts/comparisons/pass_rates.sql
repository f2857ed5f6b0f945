{% set same_task = 'over (partition by run, dataset, task_id order by k)' %}

with draws as (
    select
        *,
        {{ each(count_to('trials')) }} as k
    from {{ ref('int_outcomes') }}
    where is_main_basis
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
        k,
        count(*) as tasks,
        avg(1 - all_fail) as pass_at_k,
        avg(all_pass) as pass_hat_k,
        {{ effective_n('all_fail', 'trials') }} as pass_at_k_n,
        {{ effective_n('all_pass', 'trials') }} as pass_hat_k_n
    from chances
    group by run, k
)

select
    runs.run,
    runs.project,
    runs.model,
    averages.k,
    averages.tasks,
    averages.pass_at_k,
    {{ wilson('averages.pass_at_k', 'averages.pass_at_k_n', '-') }} as pass_at_k_low,
    {{ wilson('averages.pass_at_k', 'averages.pass_at_k_n', '+') }} as pass_at_k_high,
    averages.pass_hat_k,
    {{ wilson('averages.pass_hat_k', 'averages.pass_hat_k_n', '-') }} as pass_hat_k_low,
    {{ wilson('averages.pass_hat_k', 'averages.pass_hat_k_n', '+') }} as pass_hat_k_high
from averages
inner join {{ ref('dim_runs') }} as runs on averages.run = runs.run
