{{ config(meta={'key': 'goal_id', 'kept_for': 'int_sessions__goals'}) }}

with goals as (
    select
        goal_id,
        any_value(is_written) as is_written,
        any_value(actions) as actions
    from {{ changed(ref('int_sessions__goals'), 'int_paths__status') }}
    {% if is_incremental() %}
        where goal_id not in (select kept.goal_id from {{ this }} as kept)
    {% endif %}
    group by goal_id
),

numbered as (
    select
        *,
        {{ each(count_to(item_count('actions'))) }} as step_number
    from goals
    where {{ item_count('actions') }} > 0
)

select
    goal_id,
    is_written,
    step_number,
    {{ item_at('actions', 'step_number') }} as action,
    {{ step_of(item_at('actions', 'step_number')) }} as step
from numbered
