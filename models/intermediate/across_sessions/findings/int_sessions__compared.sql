-- What each session's actions are held against. A `pairing_id` stands for the two lists.

with compared as (
    select
        goals.session_id,
        'expected' as basis,
        goals.goal_id,
        cast(null as string) as peer_session_id,
        coalesce(lists.list_id, '') as list_id
    from {{ ref('int_sessions__goals') }} as goals
    left join {{ ref('int_goals') }} as lists on goals.goal_id = lists.goal_id
    union all
    select
        peers.session_id,
        'peer' as basis,
        cast(null as string) as goal_id,
        peers.peer_session_id,
        case when not peers.is_equal then lists.list_id end as list_id
    from {{ ref('int_peers') }} as peers
    inner join {{ ref('int_sessions__actions') }} as lists
        on peers.peer_session_id = lists.session_id
)

select
    compared.session_id,
    compared.basis,
    compared.goal_id,
    compared.peer_session_id,
    md5(settings.code_fingerprint || compared.list_id || '|' || own.list_id) as pairing_id
from compared
cross join {{ ref('stg_raw__settings') }} as settings
inner join {{ ref('int_sessions__actions') }} as own on compared.session_id = own.session_id
