-- The sessions of each task, or project without tasks, in which some session needs a peer.

with sessions as (
    select
        rules.session_id,
        -- A file whose task ids are known to be wrong says nothing about another file's tasks.
        rules.peer_group || case when logged.has_doubtful_task then sessions.run else '' end
            as pool,
        actions.set_id,
        coalesce(sessions.is_success, false) as is_success,
        goals.session_id is null as needs_peer
    from {{ ref('int_paths__versions') }} as rules
    inner join {{ ref('int_sessions') }} as sessions on rules.session_id = sessions.session_id
    inner join {{ ref('int_sessions__merged') }} as logged on rules.session_id = logged.session_id
    inner join {{ ref('int_sessions__actions') }} as actions
        on rules.session_id = actions.session_id
    left join {{ ref('int_sessions__goals') }} as goals on rules.session_id = goals.session_id
),

pools as (
    select pool from sessions
    group by pool
    having bool_or(needs_peer) and bool_or(is_success)
)

select sessions.* from sessions
inner join pools on sessions.pool = pools.pool
