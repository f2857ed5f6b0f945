-- What each session did: every write that worked and, if they are compared, each other step once.

with sessions as (
    select * from {{ changed(ref('int_paths__versions'), 'int_paths__status') }}
),

steps as (
    select
        spans.session_id,
        spans.position,
        spans.kind || ': ' || spans.name as step,
        coalesce(tools.is_write, false) as is_write,
        -- A function is not called for a NULL.
        comparable_arguments(
            case
                when sessions.lists_arguments and (tools.is_write or sessions.uses_arguments)
                    then spans.arguments
            end
        ) as arguments
    from {{ ref('int_spans') }} as spans
    inner join sessions on spans.session_id = sessions.session_id
    left join {{ ref('int_tools') }} as tools on spans.kind = 'TOOL' and spans.name = tools.tool
    where
        spans.kind != 'LLM' and not spans.repeats_parent
        and not (spans.kind = 'TOOL' and spans.is_failed)
        and (sessions.lists_all_steps or tools.is_write)
        -- No two sessions type the same commands, so a difference in those says nothing.
        and (spans.program is null or sessions.lists_commands)
),

actions as (
    select
        session_id,
        step || coalesce(' with exactly ' || arguments, '') as action,
        min(position) as position
    from steps
    group by session_id, step, arguments, case when is_write then position end
),

listed as (
    select
        session_id,
        {{ collect('action', 'position') }} as actions,
        {{ collect('position', 'position') }} as positions,
        {{ fingerprint('action') }} as set_id
    from actions
    group by session_id
)

-- Sessions with one `set_id` took the same actions, and those with one `list_id` in the same order.
select
    sessions.session_id,
    coalesce(listed.actions, {{ text_array([]) }}) as actions,
    listed.positions,
    coalesce(listed.set_id, '') as set_id,
    coalesce(md5(to_json(listed.actions)), '') as list_id
from sessions
left join listed on sessions.session_id = listed.session_id
