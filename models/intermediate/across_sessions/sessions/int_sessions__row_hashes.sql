-- For each session, a hash of all that its rows in the largest marts depend on. Publishing replaces
-- those rows only where the hash has changed.

select
    sessions.session_id,
    md5(concat_ws(
        '|', versions.version, paths.version, md5(sessions.run), md5(sessions.project),
        md5(sessions.model), md5(sessions.session), cast(sessions.is_success as string),
        '#' || sessions.task_id
    )) as row_hash
from {{ ref('int_sessions') }} as sessions
inner join {{ ref('int_sessions__versions') }} as versions
    on sessions.session_id = versions.session_id
left join {{ ref('int_paths__versions') }} as paths on sessions.session_id = paths.session_id
