-- The calls that a session only repeats from another of its run, as a fork repeats its parent's.
-- They are part of the session's version, since they come and go with the other session's file.

{{ config(materialized='tracemart_table') }}

with spans as (
    select
        session_id,
        span_id,
        identity,
        path,
        total_tokens,
        max(started_at) over (partition by session_id) as last_start
    from {{ ref('stg_raw__spans') }}
    where identity is not null
),

sessions as (
    select
        session_id,
        min(run_source) as run_source,
        min(session) as session
    from {{ ref('stg_raw__sessions') }}
    where session_id in (select spans.session_id from spans)
    group by session_id
),

-- A fork goes on after the calls that it copied, so the session that stops first keeps them, unless
-- only the other has their tokens.
owned as (
    select
        spans.session_id,
        spans.span_id,
        first_value(spans.session_id) over same_call as owner_id,
        first_value(sessions.session) over same_call as owner_name
    from spans
    inner join sessions on spans.session_id = sessions.session_id
    window same_call as (
        partition by sessions.run_source, spans.identity
        order by
            spans.total_tokens is null, spans.last_start nulls last, length(spans.path), spans.path,
            spans.session_id
    )
)

select
    session_id,
    span_id,
    min(owner_name) as owner_name
from owned
where session_id != owner_id
group by session_id, span_id
