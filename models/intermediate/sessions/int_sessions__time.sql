with spans as (
    select
        *,
        {{ microseconds('started_at') }} as started_us,
        {{ microseconds('started_at') }} + cast(round(duration_ms * 1000) as bigint) as ended_us,
        position + descendant_count as last_position,
        bool_and(started_at is not null) over (partition by session_id) as has_clock
    from {{ ref('fct_spans') }}
    where duration_ms >= 0
),

shares as (
    select
        session_id,
        has_clock,
        started_us,
        ended_us,
        case when depth = 0 then duration_ms end as root_ms,
        {{ new_milliseconds("kind = 'LLM'") }} as llm_ms,
        {{ new_milliseconds("kind in ('LLM', 'TOOL')") }} as call_ms,
        {{ new_milliseconds('is_retry') }} as retry_ms
    from spans
),

totals as (
    select
        session_id,
        has_clock,
        case
            when has_clock then (max(ended_us) - min(started_us)) / 1000
            else sum(root_ms)
        end as duration_ms,
        coalesce(sum(llm_ms), 0) as llm_ms,
        coalesce(sum(call_ms), 0) as call_ms,
        coalesce(sum(retry_ms), 0) as retry_ms
    from shares
    group by session_id, has_clock
)

select
    session_id,
    case when has_clock then 'clock' else 'durations' end as time_basis,
    duration_ms,
    llm_ms,
    -- An LLM call made inside a tool is LLM time.
    greatest(call_ms - llm_ms, 0) as tool_ms,
    case when duration_ms is not null then greatest(duration_ms - call_ms, 0) end as other_ms,
    retry_ms
from totals
