with calls as (
    select * from {{ ref('int_spans__calls') }}
),

-- The longest pattern is the most specific.
model_prices as (
    select
        used.llm_model,
        prices.input as input_price,
        prices.output as output_price,
        row_number() over (
            partition by used.llm_model order by length(prices.model) desc, prices.model asc
        ) as preference
    from (select distinct llm_model from {{ ref('stg_raw__spans') }}) as used
    inner join {{ source('raw', 'prices') }} as prices
        on {{ fits_wildcard('lower(used.llm_model)', 'lower(prices.model)') }}
),

spans as (
    select
        calls.*,
        retries.retried_span_id,
        retries.retry_attempt,
        retries.retry_basis,
        retries.was_retried,
        relatives.has_erring_descendant,
        relatives.is_below_retry,
        relatives.is_below_retried,
        coalesce(retries.is_retry, false) as is_retry,
        calls.kind = 'LLM' and relatives.wraps_llm is not true as is_billed,
        -- Exporters write a cost of 0 for a model whose price they don't know.
        coalesce(
            nullif(calls.cost_usd, 0),
            (calls.input_tokens * prices.input_price + calls.output_tokens * prices.output_price)
            / 1e6
        ) as call_cost_usd
    from calls
    left join {{ ref('int_spans__retries') }} as retries
        on calls.session_id = retries.session_id and calls.span_id = retries.span_id
    left join {{ ref('int_spans__relatives') }} as relatives
        on calls.session_id = relatives.session_id and calls.position = relatives.position
    left join model_prices as prices on calls.llm_model = prices.llm_model and prices.preference = 1
)

select
    sessions.run,
    sessions.project,
    sessions.model,
    spans.session_id,
    spans.span_id,
    case when spans.depth > 0 then spans.parent_span_id end as parent_span_id,
    spans.position,
    spans.depth,
    spans.last_position - spans.position as descendant_count,
    spans.kind,
    spans.name,
    spans.raw_name,
    spans.agent,
    spans.started_at,
    spans.measured_ms as duration_ms,
    spans.is_error,
    spans.is_error and spans.has_erring_descendant is not true as is_error_origin,
    case when spans.is_error then coalesce(spans.error_type, '(unknown)') end as error_type,
    case when spans.is_error then spans.error_message end as error_message,
    case when spans.is_error then spans.location end as error_location,
    spans.is_failed,
    spans.is_retry,
    spans.retry_attempt,
    spans.retry_basis,
    spans.retried_span_id,
    spans.is_retry or spans.is_below_retry is true as is_in_retry,
    spans.was_retried is true or spans.is_below_retried is true as is_superseded,
    spans.repeats_parent,
    spans.kind = 'LLM' and not spans.is_billed as wraps_llm,
    spans.llm_model,
    case when spans.is_billed then spans.input_tokens end as input_tokens,
    case when spans.is_billed then spans.output_tokens end as output_tokens,
    case when spans.is_billed then spans.tokens end as total_tokens,
    case when spans.is_billed then spans.call_cost_usd end as cost_usd,
    spans.call_arguments as arguments,
    spans.annotations,
    spans.line
from spans
inner join {{ ref('int_sessions__in_runs') }} as sessions on spans.session_id = sessions.session_id
