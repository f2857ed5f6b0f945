-- The places at a session's end that findings point to.

select
    session_id,
    max(position) as last_position,
    coalesce(max(case when kind = 'LLM' then position end), max(position)) as last_reply_position,
    -- An error that began in the root has no step to point to.
    case
        when not bool_or(is_error_origin and depth = 0)
            then max(case when is_error_origin then position end)
    end as last_error_position,
    max(case when kind = 'TOOL' and not is_failed then position end) as last_call_position,
    max_by(name, position) filter (where kind = 'TOOL' and not is_failed) as last_tool
from {{ changed(ref('int_spans')) }}
group by session_id
