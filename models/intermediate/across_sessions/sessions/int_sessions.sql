-- Every session with its labels, its verdict and its totals.

with times as (
    select * from {{ ref('int_sessions__time') }}
),

span_totals as (
    select * from {{ ref('int_sessions__totals') }}
),

ended as (
    select
        outcomes.*,
        case when faults.is_unfair then faults.flag end as unfair_flag
    from {{ ref('int_sessions__outcomes') }} as outcomes
    left join {{ ref('int_sessions__faults') }} as faults on outcomes.session_id = faults.session_id
),

-- Where nothing is judged, a few crashes must not read as a success rate of 0.
counted as (
    select
        *,
        case
            when is_success is not null then is_success
            when
                {{ is_unfinished('end_reason') }}
                and (
                    count(is_success) over (partition by run) > 0
                    or (
                        count(is_success) over (partition by project) > 0 and unfair_flag is null
                        and bool_and(coalesce(end_reason, 'completed') != 'completed')
                            over (partition by run)
                    )
                )
                then false
        end as counted_success
    from ended
)

select
    counted.run,
    counted.project,
    counted.model,
    counted.dataset,
    counted.session_id,
    counted.session,
    counted.task_id,
    counted.trial,
    counted.is_success,
    counted.success_basis,
    counted.deciding_score as score,
    counted.answer_is_correct,
    counted.report_count,
    span_totals.llm_calls is not null as has_trace,
    span_totals.span_count,
    span_totals.llm_calls,
    span_totals.tool_calls,
    span_totals.error_count,
    span_totals.error_origin_count,
    span_totals.retry_count,
    span_totals.max_retry_attempt,
    span_totals.input_tokens,
    span_totals.output_tokens,
    span_totals.total_tokens,
    span_totals.unpriced_calls,
    case when span_totals.unpriced_calls = 0 then span_totals.known_cost_usd end as cost_usd,
    counted.started_at,
    times.duration_ms,
    times.llm_ms,
    times.tool_ms,
    times.other_ms,
    times.retry_ms,
    times.time_basis,
    counted.path,
    counted.line,
    counted.end_reason,
    counted.end_detail,
    span_totals.cached_input_tokens,
    span_totals.reasoning_tokens,
    counted.counted_success,
    span_totals.estimated_calls,
    counted.unfair_flag,
    coalesce(span_totals.calls_without_tokens, 0) > 0 as lacks_some_tokens,
    coalesce(span_totals.calls_without_usage, 0) > 0 as lacks_some_cost,
    span_totals.malformed_replies,
    case
        when span_totals.unpriced_calls = 0 and span_totals.known_cost_usd is not null
            then coalesce(span_totals.malformed_cost_usd, 0)
    end as malformed_cost_usd
from counted
left join span_totals on counted.session_id = span_totals.session_id
left join times on counted.session_id = times.session_id
