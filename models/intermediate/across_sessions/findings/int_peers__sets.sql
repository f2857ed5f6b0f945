-- Each distinct set of actions in a pool, in forms whose overlaps say how near two sets are.

with sets as (
    select
        pool,
        set_id,
        min(session_id) as session_id,
        count(*) filter (where is_success) as successes,
        bool_or(needs_peer) as needs_peer
    from {{ ref('int_peers__pools') }}
    group by pool, set_id
),

actions as (
    select
        sets.session_id,
        {{ each('listed.actions') }} as action
    from sets
    inner join {{ ref('int_sessions__actions') }} as listed on sets.session_id = listed.session_id
),

steps as (
    select
        *,
        {{ step_of('action') }} as step
    from actions
),

-- An overlap of arrays counts equal items once, so repeats are numbered.
numbered as (
    select
        *,
        row_number() over (partition by session_id, action order by action) as action_repeat,
        row_number() over (partition by session_id, step order by action) as step_repeat
    from steps
),

forms as (
    select
        session_id,
        array_agg({{ hex_number("left(md5(action_repeat || ' ' || action), 15)") }}) as actions,
        array_agg({{ hex_number("left(md5(step_repeat || ' ' || step), 15)") }}) as steps,
        flatten(array_agg({{ all_matches('action', '"[^"]*": [^,}]*') }})) as argument_values
    from numbered
    group by session_id
)

select
    sets.*,
    forms.actions,
    forms.steps,
    forms.argument_values,
    coalesce({{ item_count('forms.steps') }}, 0) as size
from sets
left join forms on sets.session_id = forms.session_id
