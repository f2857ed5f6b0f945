-- Every span, with all that is known of it from its own session.

with calls as (
    select * from {{ changed(ref('int_spans__calls')) }}
),

settings as (
    select * from {{ ref('stg_raw__settings') }}
),

-- The longest pattern is the most specific.
model_prices as (
    select
        used.llm_model,
        prices.*,
        row_number() over (
            partition by used.llm_model
            order by length(prices.model_pattern) desc, prices.model_pattern asc
        ) as preference
    from (select distinct llm_model from {{ ref('stg_raw__spans') }}) as used
    inner join {{ ref('stg_raw__prices') }} as prices
        on {{ fits_wildcard('lower(used.llm_model)', 'lower(prices.model_pattern)') }}
),

priced as (
    select
        calls.*,
        -- Exporters write a cost of 0 for a model whose price they don't know.
        nullif(calls.counted_cost_usd, 0) as stated_cost,
        (
            calls.counted_input_tokens * prices.input_price
            + calls.counted_output_tokens * prices.output_price
            + coalesce(
                calls.counted_cached_input_tokens
                * (prices.cached_input_price - prices.input_price), 0
            )
            + coalesce(
                calls.counted_cache_write_tokens * (prices.cache_write_price - prices.input_price),
                0
            )
        ) / 1e6 as own_price,
        (calls.counted_cached_input_tokens > 0 and prices.cached_input_price is null)
        or (calls.counted_cache_write_tokens > 0 and prices.cache_write_price is null)
            as lacks_cache_price,
        -- A function is not called for a NULL, so this costs nothing unless it is asked for.
        list_price(
            case
                when
                    settings.list_prices_version is not null and prices.input_price is null
                    and coalesce(calls.counted_cost_usd, 0) = 0
                    then calls.counted_model
            end,
            calls.counted_input_tokens,
            coalesce(calls.counted_cached_input_tokens, 0),
            coalesce(calls.counted_cache_write_tokens, 0),
            calls.counted_output_tokens,
            coalesce(calls.started_at, settings.built_at)
        ) as listed_price
    from calls
    cross join settings
    left join model_prices as prices
        on calls.counted_model = prices.llm_model and prices.preference = 1
),

spans as (
    select
        priced.*,
        retries.retried_span_id,
        retries.retry_attempt,
        retries.retry_basis,
        retries.was_retried,
        ancestry.has_erring_descendant,
        ancestry.is_below_retry,
        ancestry.is_below_retried,
        coalesce(retries.is_retry, false) as is_retry
    from priced
    left join {{ ref('int_spans__retries') }} as retries
        on priced.session_id = retries.session_id and priced.span_id = retries.span_id
    left join {{ ref('int_spans__ancestry') }} as ancestry
        on priced.session_id = ancestry.session_id and priced.position = ancestry.position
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
    is_error and has_erring_descendant is not true and not is_twin as is_error_origin,
    case when is_error then coalesce(error_type, '(unknown)') end as error_type,
    case when is_error then error_message end as error_message,
    case when is_error then location end as error_location,
    is_failed,
    is_retry,
    retry_attempt,
    retry_basis,
    retried_span_id,
    is_retry or is_below_retry is true as is_in_retry,
    was_retried is true or is_below_retried is true as is_superseded,
    repeats_parent,
    kind = 'LLM' and not is_llm_call as wraps_llm,
    counted_model as llm_model,
    counted_input_tokens as input_tokens,
    counted_output_tokens as output_tokens,
    counted_tokens as total_tokens,
    coalesce(stated_cost, own_price, case when listed_price >= 0 then listed_price end) as cost_usd,
    call_arguments as arguments,
    annotations,
    line,
    counted_cached_input_tokens as cached_input_tokens,
    counted_cache_write_tokens as cache_write_tokens,
    counted_reasoning_tokens as reasoning_tokens,
    case
        when stated_cost is not null then 'stated'
        when own_price is not null and lacks_cache_price then 'prices, cache at full price'
        when own_price is not null then 'prices'
        when listed_price >= 0 then 'estimate'
    end as cost_basis,
    case when kind = 'TOOL' then program end as program
from spans
