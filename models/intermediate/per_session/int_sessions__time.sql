with spans as (
    select
        session_id,
        position,
        kind,
        is_retry,
        depth,
        duration_ms,
        {{ microseconds('started_at') }} as started_us,
        {{ microseconds('started_at') }} + cast(round(duration_ms * 1000) as bigint) as ended_us,
        position + descendant_count as last_position,
        kind in ('LLM', 'TOOL') or is_retry as is_timed
    from {{ changed(ref('int_spans')) }}
    where duration_ms >= 0
),

sessions as (
    select
        session_id,
        bool_and(started_us is not null) as has_clock,
        bool_or(is_timed and last_position > position) as has_nesting,
        (max(ended_us) - min(started_us)) / 1000 as clock_ms,
        sum(case when depth = 0 then duration_ms end) as root_ms
    from spans
    group by session_id
),

calls as (
    select
        spans.*,
        sessions.has_clock,
        sessions.has_nesting
    from spans
    inner join sessions on spans.session_id = sessions.session_id
    where spans.is_timed
),

-- What each span adds to those before it, so that a sum counts each moment once. Without a clock
-- only nesting can be seen, not parallel calls.
shares as (
    {% for basis, condition in [
        ('clock', 'has_clock'),
        ('nesting', 'not has_clock and has_nesting'),
        ('none', 'not has_clock and not has_nesting'),
    ] %}
        select
            session_id,
            {{ new_milliseconds("kind = 'LLM'", basis) }} as llm_ms,
            {{ new_milliseconds("kind in ('LLM', 'TOOL')", basis) }} as call_ms,
            {{ new_milliseconds('is_retry', basis) }} as retry_ms
        from calls
        where {{ condition }}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

-- Each flag is NULL when there is no such call, and false when there are some and none is timed.
-- The one span of a session that has only totals stands for calls that were not logged.
timed as (
    select
        session_id,
        {%- for name, condition in [
            ('has_timed_llm', "kind = 'LLM'"),
            ('has_timed_tool', "kind = 'TOOL'"),
            ('has_timed_call', "kind in ('LLM', 'TOOL')"),
            ('has_timed_retry', 'is_retry'),
        ] %}
            bool_or(
                case
                    when name = '(totals only)' then false
                    when {{ condition }} then coalesce(duration_ms >= 0, false)
                end
            ) as {{ name }}{% if not loop.last %},{% endif %}
        {%- endfor %}
    from {{ changed(ref('int_spans')) }}
    group by session_id
),

totals as (
    select
        sessions.session_id,
        sessions.has_clock,
        min(case when sessions.has_clock then sessions.clock_ms else sessions.root_ms end)
            as duration_ms,
        coalesce(sum(shares.llm_ms), 0) as llm_ms,
        coalesce(sum(shares.call_ms), 0) as call_ms,
        coalesce(sum(shares.retry_ms), 0) as retry_ms
    from sessions
    left join shares on sessions.session_id = shares.session_id
    group by sessions.session_id, sessions.has_clock
)

select
    totals.session_id,
    case when totals.has_clock then 'clock' else 'durations' end as time_basis,
    totals.duration_ms,
    case when timed.has_timed_llm is not false then totals.llm_ms end as llm_ms,
    -- An LLM call made inside a tool is LLM time.
    case
        when timed.has_timed_tool is not false then greatest(totals.call_ms - totals.llm_ms, 0)
    end as tool_ms,
    case
        when
            totals.duration_ms is not null
            and timed.has_timed_llm is not false and timed.has_timed_tool is not false
            then greatest(totals.duration_ms - totals.call_ms, 0)
    end as other_ms,
    case
        when coalesce(timed.has_timed_retry, timed.has_timed_call, true)
            then totals.retry_ms
    end as retry_ms
from totals
inner join timed on totals.session_id = timed.session_id
