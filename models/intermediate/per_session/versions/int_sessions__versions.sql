-- A version covers all that the per-session models go by: a session's files, settings and code.
-- Its answer counts too, since under `content: false` a new truth file brings that back.

{{ config(materialized='tracemart_table') }}

with replays as (
    select
        session_id,
        {{ fingerprint('span_id') }} as spans
    from {{ ref('int_spans__replayed') }}
    group by session_id
)

select
    parts.session_id,
    md5(
        parts.session_id || settings.session_settings || coalesce(min(replays.spans), '')
        || {{ fingerprint(
            "parts.path || '|' || coalesce(files.stamp, cast(settings.built_at as string))"
            ~ " || md5(coalesce(parts.predicted_answer, ''))"
        ) }}
    ) as version
from {{ ref('int_sessions__parts') }} as parts
inner join {{ ref('stg_raw__files') }} as files on parts.path = files.path
left join replays on parts.part_id = replays.session_id
cross join {{ ref('stg_raw__settings') }} as settings
group by parts.session_id, settings.session_settings
