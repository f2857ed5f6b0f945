-- Every session with its labels, its verdict and its totals.

with sessions as (
    select * from {{ ref('int_sessions__in_runs') }}
),

times as (
    select * from {{ ref('int_sessions__time') }}
),

span_totals as (
    select * from {{ ref('int_sessions__totals') }}
),

judged as (
    select
        sessions.*,
        answers.is_correct as answer_is_correct,
        coalesce(
            verdicts.verdict,
            answers.is_correct,
            case when not verdicts.is_ruled then sessions.report_count >= sessions.min_reports end
        ) as is_success,
        case
            when verdicts.verdict is not null then verdicts.verdict_basis
            when answers.is_correct is not null then 'answer'
            when sessions.report_count is not null and not verdicts.is_ruled then 'reports'
        end as success_basis,
        verdicts.score as deciding_score,
        endings.has_root,
        endings.has_sound_end,
        endings.end_reason as seen_ending,
        endings.end_detail
    from sessions
    inner join {{ ref('int_sessions__verdicts') }} as verdicts
        on sessions.session_id = verdicts.session_id
    inner join {{ ref('int_sessions__endings') }} as endings
        on sessions.session_id = endings.session_id
    left join {{ ref('int_answers') }} as answers on sessions.answer_id = answers.answer_id
),

-- A process that is killed never sends or never ends its root span, which would have held the
-- verdict. Of several roots, the last shows the ending.
ended as (
    select
        *,
        case
            when seen_ending is not null or is_success is not null or has_sound_end then seen_ending
            when
                bool_or(has_sound_end and is_success is not null) over (partition by run)
                or (
                    not has_root
                    and bool_or(has_root and is_success is not null) over (partition by run)
                )
                then 'crashed'
        end as end_reason
    from judged
),

-- Where nothing is judged, a few crashes must not read as a success rate of 0.
counted as (
    select
        *,
        case
            when is_success is not null then is_success
            when
                end_reason in ('crashed', 'step_limit', 'budget_limit')
                and (
                    count(is_success) over (partition by run) > 0
                    or (
                        count(is_success) over (partition by project) > 0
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
    span_totals.estimated_calls
from counted
left join span_totals on counted.session_id = span_totals.session_id
left join times on counted.session_id = times.session_id
