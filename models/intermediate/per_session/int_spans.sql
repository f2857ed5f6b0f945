-- Every span, with all that is known of it from its own session.

with calls as (
    select * from {{ changed(ref('int_spans__calls')) }}
),

priced as (
    {{ with_prices('calls') }}
),

spans as (
    select
        priced.*,
        coalesce(priced.stated_cost, priced.own_price, priced.listed.cost_usd) as best_cost,
        coalesce(priced.fault_in_log, priced.listed.reason, priced.fault_in_settings) as fault,
        coalesce(priced.tokens, priced.input_tokens, priced.output_tokens) > 0 as has_tokens,
        retries.retried_span_id,
        retries.retry_attempt,
        retries.retry_basis,
        retries.was_retried,
        origins.has_erring_descendant,
        ancestry.is_below_retry,
        ancestry.is_below_retried,
        coalesce(retries.is_retry, false) as is_retry
    from priced
    left join {{ ref('int_spans__retries') }} as retries
        on priced.session_id = retries.session_id and priced.span_id = retries.span_id
    left join {{ ref('int_spans__ancestry') }} as ancestry
        on priced.session_id = ancestry.session_id and priced.position = ancestry.position
    left join {{ ref('int_spans__ancestry') }} as origins
        on priced.session_id = origins.session_id and priced.error_position = origins.position
)

select
    session_id,
    span_id,
    case when depth > 0 then parent_span_id end as parent_span_id,
    position,
    depth,
    last_position - position as descendant_count,
    kind,
    name,
    raw_name,
    agent,
    started_at,
    measured_ms as duration_ms,
    is_error,
    is_error and has_erring_descendant is not true as is_error_origin,
    case when is_error then coalesce(error_type, '(unknown)') end as error_type,
    case when is_error then error_message end as error_message,
    case when is_error then location end as error_location,
    is_failed or has_failed_wrapper as is_failed,
    is_retry,
    retry_attempt,
    retry_basis,
    retried_span_id,
    is_retry or is_below_retry is true as is_in_retry,
    was_retried is true or is_below_retried is true as is_superseded,
    repeats_parent,
    kind = 'LLM' and not is_llm_call as wraps_llm,
    llm_model,
    input_tokens,
    whole_output_tokens as output_tokens,
    tokens as total_tokens,
    best_cost as cost_usd,
    call_arguments as arguments,
    annotations,
    line,
    cached_input_tokens,
    cache_write_tokens,
    coalesce(thinking_tokens, reasoning_tokens) as reasoning_tokens,
    case
        when stated_cost is not null then 'stated'
        when own_price is not null then 'prices'
        when best_cost is not null then 'estimate'
    end as cost_basis,
    case when kind = 'TOOL' then program end as program,
    call_count,
    case when has_tokens and best_cost is null then fault end as unpriced_reason,
    case
        when has_tokens and best_cost is null and fault_in_log is null
            then llm_model || coalesce(' (' || service_tier || ')', '')
    end as missing_price,
    is_llm_call and tokens is null and not has_tokens_above as lacks_tokens,
    has_cost_above,
    is_llm_call and is_malformed as is_malformed,
    may_write,
    result_digest,
    found_nothing,
    exit_code
from spans
