-- What each session's actions are held against. A `pairing_id` stands for the two lists.

{# Holding each set against only so many others keeps the cost linear in the number of sessions. #}
{% set most_candidates = 50 %}

with sets as (
    select * from {{ ref('int_peers__sets') }}
),

sessions as (
    select * from {{ ref('int_peers__pools') }}
),

successful_sets as (
    select
        *,
        row_number() over (partition by pool order by successes desc, set_id asc) as commonness
    from sets
    where successes > 0
),

-- A set's own place among the successes depends on its verdicts, so the others are counted without.
distances as (
    select
        own.pool,
        own.set_id,
        other.set_id as nearest_set_id,
        other.commonness,
        own.size + other.size - coalesce(
            {{ shared_count('own.steps', 'other.steps') }}
            + {{ shared_count('own.actions', 'other.actions') }},
            0
        ) as differences,
        coalesce({{ shared_count('own.argument_values', 'other.argument_values') }}, 0)
            as shared_values
    from sets as own
    left join successful_sets as own_place
        on own.pool = own_place.pool and own.set_id = own_place.set_id
    inner join successful_sets as other
        on own.pool = other.pool and other.commonness <= {{ most_candidates + 1 }}
    where
        own.needs_peer and own.successes < 2 and own.set_id != other.set_id
        and (other.commonness <= {{ most_candidates }} or own_place.commonness < other.commonness)
),

nearest_sets as (
    select
        pool,
        set_id,
        nearest_set_id,
        row_number() over (
            partition by pool, set_id order by differences asc, shared_values desc, commonness asc
        ) as preference
    from distances
),

successes as (
    select
        pool,
        set_id,
        session_id,
        lead(session_id) over in_order as second_session_id,
        row_number() over in_order as place
    from sessions
    where is_success
    window in_order as (partition by pool, set_id order by session_id)
),

candidates as (
    select
        sessions.session_id,
        case
            when same.session_id = sessions.session_id then same.second_session_id
            else same.session_id
        end as equal_session_id,
        nearest.session_id as nearest_session_id
    from sessions
    left join successes as same
        on sessions.pool = same.pool and sessions.set_id = same.set_id and same.place = 1
    left join nearest_sets
        on
            sessions.pool = nearest_sets.pool and sessions.set_id = nearest_sets.set_id
            and nearest_sets.preference = 1
    left join successes as nearest
        on
            nearest_sets.pool = nearest.pool and nearest_sets.nearest_set_id = nearest.set_id
            and nearest.place = 1
    where sessions.needs_peer
),

-- The nearest other successful session, for each session that has no expected actions.
peers as (
    select
        session_id,
        coalesce(equal_session_id, nearest_session_id) as peer_session_id,
        equal_session_id is not null as is_equal
    from candidates
    where coalesce(equal_session_id, nearest_session_id) is not null
),

compared as (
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
    from peers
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
