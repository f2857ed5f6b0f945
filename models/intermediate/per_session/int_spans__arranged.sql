{{ config(materialized='tracemart_view') }}

with merged as (
    select * from {{ ref('int_spans__merged') }}
),

spans as (
    select * from merged
    union all
    select
        whole.session_id,
        whole.position,
        whole.last_position,
        whole.depth,
        whole.agent,
        whole.location,
        {{ span_facts('whole') }}
    from {{ ref('stg_raw__spans') }} as whole
    where not exists (
        select 1 from {{ ref('int_sessions__split') }} as split_sessions
        where split_sessions.part_id = whole.session_id
    )
),

control_flow as (
    select {{ each('control_flow_errors') }} as error_type from {{ ref('stg_raw__settings') }}
)

select
    *,
    coalesce(
        duration_ms, ({{ microseconds('ended_at') }} - {{ microseconds('started_at') }}) / 1000
    ) as measured_ms,
    is_flagged
    and coalesce(error_type, '') not in (select control_flow.error_type from control_flow)
        as is_error,
    coalesce(nullif(total_tokens, 0), input_tokens + output_tokens, total_tokens) as tokens
from spans
