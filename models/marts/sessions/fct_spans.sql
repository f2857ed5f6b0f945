with calls as (
    select * from {{ ref('int_spans__calls') }}
),

retries as (
    select * from {{ ref('int_spans__retries') }}
),

sessions as (
    select * from {{ ref('int_sessions__in_runs') }}
),

-- The longest pattern is the most specific.
model_prices as (
    select
        used.llm_model,
        max_by(prices.input, length(prices.model)) as input_price,
        max_by(prices.output, length(prices.model)) as output_price
    from (select distinct llm_model from calls) as used
    inner join {{ source('raw', 'prices') }} as prices
        on {{ fits_wildcard('lower(used.llm_model)', 'lower(prices.model)') }}
    group by used.llm_model
),

retried as (
    select distinct
        session_id,
        retried_span_id as span_id
    from retries
),

linked as (
    select
        calls.*,
        retries.retried_span_id,
        retries.retry_attempt,
        retries.retry_basis,
        retries.span_id is not null as is_retry,
        retried.span_id is not null as was_retried,
        calls.kind = 'LLM' and coalesce(calls.total_tokens > 0, false) as bears_tokens
    from calls
    left join retries on calls.session_id = retries.session_id and calls.span_id = retries.span_id
    left join retried on calls.session_id = retried.session_id and calls.span_id = retried.span_id
),

in_tree as (
    select
        *,
        is_error and not {{ has_descendant('is_error') }} as is_error_origin,
        kind = 'LLM' and not {{ has_descendant('bears_tokens') }} as is_billed,
        is_retry or {{ has_ancestor('is_retry') }} as is_in_retry,
        was_retried or {{ has_ancestor('was_retried') }} as is_superseded
    from linked
)

select
    sessions.run,
    sessions.project,
    sessions.model,
    spans.session_id,
    spans.span_id,
    spans.parent_span_id,
    spans.position,
    spans.depth,
    spans.last_position - spans.position as descendant_count,
    spans.kind,
    spans.name,
    spans.raw_name,
    spans.agent,
    spans.started_at,
    spans.duration_ms,
    spans.is_error,
    spans.is_error_origin,
    case when spans.is_error then coalesce(spans.error_type, '(unknown)') end as error_type,
    case when spans.is_error then spans.error_message end as error_message,
    spans.location as error_location,
    spans.is_failed,
    spans.is_retry,
    spans.retry_attempt,
    spans.retry_basis,
    spans.retried_span_id,
    spans.is_in_retry,
    spans.is_superseded,
    spans.repeats_parent,
    spans.kind = 'LLM' and not spans.is_billed as wraps_llm,
    spans.llm_model,
    case when spans.is_billed then spans.input_tokens end as input_tokens,
    case when spans.is_billed then spans.output_tokens end as output_tokens,
    case when spans.is_billed then spans.total_tokens end as total_tokens,
    -- Exporters write a cost of 0 for a model whose price they don't know.
    case when spans.is_billed then coalesce(
            nullif(spans.cost_usd, 0),
            (spans.input_tokens * prices.input_price + spans.output_tokens * prices.output_price)
            / 1e6
        ) end as cost_usd,
    spans.call_arguments as arguments,
    spans.annotations,
    spans.line
from in_tree as spans
inner join sessions on spans.session_id = sessions.session_id
left join model_prices as prices on spans.llm_model = prices.llm_model
