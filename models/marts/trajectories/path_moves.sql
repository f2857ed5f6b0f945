-- An alignment lists a path's steps in order, with the missing ones between them, so a move
-- departs from the reference if a row since the step before is unmatched.

{% set in_order = 'over (partition by session_id order by step_number)' %}
{% set details = {
    'all': 'step is not null',
    'calls': "step = '(end)' or step like 'TOOL: %' or step like 'AGENT: %'",
} %}

with steps as (
    select
        run,
        session_id,
        step_number,
        status,
        actual_step as step
    from {{ ref('fct_alignments') }}
    union all
    select
        run,
        session_id,
        path_length + reference_length + 1 as step_number,
        'matched' as status,
        '(end)' as step
    from {{ ref('fct_trajectory_scores') }}
),

counted as (
    select
        *,
        count(nullif(status, 'matched')) {{ in_order }} as deviations
    from steps
),

moves as (
    {% for detail, is_kept in details.items() %}
        select
            run,
            session_id,
            '{{ detail }}' as detail,
            lag(step, 1, '(start)') {{ in_order }} as from_step,
            step as to_step,
            deviations > lag(deviations, 1, 0) {{ in_order }} as departs,
            status = 'extra' as is_extra
        from counted
        where {{ is_kept }}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

totals as (
    select
        run,
        detail,
        from_step,
        to_step,
        departs,
        count(distinct session_id) as sessions,
        bool_and(bool_and(is_extra)) over (partition by run, detail, to_step) as is_always_extra
    from moves
    group by run, detail, from_step, to_step, departs
)

select
    runs.run,
    runs.project,
    runs.model,
    totals.detail,
    totals.from_step,
    totals.to_step,
    totals.departs,
    totals.sessions,
    totals.is_always_extra
from totals
inner join {{ ref('dim_runs') }} as runs on totals.run = runs.run
