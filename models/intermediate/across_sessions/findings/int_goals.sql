-- Each goal's actions, listed as a session's are. Of a log's, only the writes count.

with actions as (
    select
        steps.goal_id,
        steps.action,
        min(steps.step_number) as step_number
    from {{ ref('int_goals__steps') }} as steps
    left join {{ ref('int_tools') }} as tools on steps.step = tools.step
    where tools.is_write or (steps.is_written and steps.step not like 'LLM: %')
    group by
        steps.goal_id, steps.action,
        case when tools.is_write and not contains(steps.step, '*') then steps.step_number end
),

listed as (
    select
        goal_id,
        {{ collect('action', 'step_number') }} as actions
    from actions
    group by goal_id
)

select
    *,
    md5(to_json(actions)) as list_id
from listed
