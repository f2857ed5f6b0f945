-- The actions that each session should take: its log's, or else those of its reference's variant.

with sessions as (
    select * from {{ changed(ref('int_paths__versions'), 'int_paths__status') }}
),

goals as (
    select
        sessions.session_id,
        sessions.follows_written_reference as is_written,
        case
            when sessions.follows_written_reference then scores.variant
            else logged.expected_actions
        end as actions
    from sessions
    inner join {{ ref('int_sessions__merged') }} as logged
        on sessions.session_id = logged.session_id
    left join {{ changed(ref('int_paths__scores'), 'int_paths__status') }} as scores
        on sessions.session_id = scores.session_id
)

select
    *,
    md5(cast(is_written as string) || to_json(actions)) as goal_id
from goals
where actions is not null
