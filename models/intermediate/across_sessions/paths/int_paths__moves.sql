-- An alignment lists a path's steps in order, with the missing ones between them, so a move
-- departs from the reference if a row since the step before is unmatched.

{% set in_order = 'over (partition by session_id order by step_number)' %}
{% set details = {
    'all': 'step is not null',
    'calls': "step = '(end)' or step like 'TOOL: %' or step like 'AGENT: %'",
} %}

with steps as (
    select
        session_id,
        step_number,
        status,
        actual_step as step
    from {{ changed(ref('int_alignments'), 'int_paths__status') }}
    union all
    select
        session_id,
        path_length + reference_length + 1 as step_number,
        'matched' as status,
        '(end)' as step
    from {{ changed(ref('int_paths__scores'), 'int_paths__status') }}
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
)

select
    session_id,
    detail,
    from_step,
    to_step,
    departs,
    bool_and(is_extra) as is_extra
from moves
group by session_id, detail, from_step, to_step, departs
