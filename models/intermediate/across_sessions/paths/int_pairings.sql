-- Two lists of actions are paired once, and the result is kept while some session has those two.

{{ config(meta={'key': 'pairing_id', 'kept_for': 'int_sessions__compared'}) }}

with pairings as (
    select
        pairing_id,
        min(session_id) as session_id,
        min_by(coalesce(goal_id, ''), session_id) as goal_id,
        min_by(coalesce(peer_session_id, ''), session_id) as peer_session_id
    from {{ ref('int_sessions__compared') }}
    {% if is_incremental() %}
        where pairing_id not in (select kept.pairing_id from {{ this }} as kept)
    {% endif %}
    group by pairing_id
    having pairing_id is not null
)

select
    pairings.pairing_id,
    pair_actions(coalesce(goals.actions, peers.actions, {{ text_array([]) }}), own.actions)
        as differences
from pairings
inner join {{ ref('int_sessions__actions') }} as own on pairings.session_id = own.session_id
left join {{ ref('int_goals') }} as goals on pairings.goal_id = goals.goal_id
left join {{ ref('int_sessions__actions') }} as peers on pairings.peer_session_id = peers.session_id
