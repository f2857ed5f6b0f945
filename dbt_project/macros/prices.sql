{#
    Each span of `calls`, which has the columns of int_spans__calls, with what it costs by its log,
    by the settings and by list prices, or the reason why each is unknown.
#}
{% macro with_prices(calls) -%}
    {% set counts_thinking = 'claude|anthropic|gpt|(^|/)o[0-9]|nova' -%}
    with settings as (
        select * from {{ ref('stg_raw__settings') }}
    ),

    -- A service tier's price is named as in `gpt-5 (flex)`.
    tiers as (
        select '' as tier
        union
        select ' (' || service_tier || ')' as tier from {{ ref('stg_raw__spans') }}
        where service_tier is not null
    ),

    -- The longest pattern is the most specific.
    model_prices as (
        select
            used.llm_model,
            tiers.tier,
            prices.*,
            row_number() over (
                partition by used.llm_model, tiers.tier
                order by length(prices.model_pattern) desc, prices.model_pattern asc
            ) as preference
        from (select distinct llm_model from {{ ref('stg_raw__spans') }}) as used
        cross join tiers
        inner join {{ ref('stg_raw__prices') }} as prices
            on
                {{ tracemart.fits_wildcard(
                    'lower(used.llm_model || tiers.tier)', 'lower(prices.model_pattern)'
                ) }}
                and right(lower(prices.model_pattern), length(tiers.tier)) = tiers.tier
    ),

    -- Gemini and Grok leave thinking out of the output, and many libraries pass on only the total.
    -- Anthropic, OpenAI and Amazon never do, so a rest in their totals is something else.
    with_thinking as (
        select
            *,
            case
                when
                    tokens > input_tokens + output_tokens and coalesce(reasoning_tokens, 0) = 0
                    and not {{ tracemart.has_match(
                        "lower(coalesce(llm_model, ''))", counts_thinking
                    ) }}
                    then tokens - input_tokens - output_tokens
            end as thinking_tokens,
            coalesce(cached_input_tokens, 0) as cache_reads,
            coalesce(cache_write_tokens, 0) as cache_writes,
            coalesce(long_cache_write_tokens, 0) as long_writes
        from {{ calls }}
    ),

    checked as (
        select
            *,
            output_tokens + coalesce(thinking_tokens, 0) as whole_output_tokens,
            -- Exporters write a cost of 0 for a model whose price they don't know.
            nullif(cost_usd, 0) as stated_cost,
            case
                when input_tokens is null or output_tokens is null
                    then 'The count of input or of output tokens is unknown.'
                when tokens > input_tokens + output_tokens and thinking_tokens is null
                    then 'The total has tokens that are in neither the input nor the output.'
                when
                    service_tier = 'unknown' or cache_reads + cache_writes > input_tokens
                    or long_writes > cache_writes
                    then 'A count of cached tokens is impossible.'
                when llm_model is null then 'The tokens are not those of one named model.'
            end as fault_in_log
        from with_thinking
    )

    select
        checked.*,
        case when checked.fault_in_log is null then (
            (checked.input_tokens - checked.cache_reads - checked.cache_writes) * prices.input_price
            + checked.whole_output_tokens * prices.output_price
            + case
                when checked.cache_reads = 0 then 0
                else checked.cache_reads * prices.cached_input_price
            end
            + case
                when checked.cache_writes = checked.long_writes then 0
                else (checked.cache_writes - checked.long_writes) * prices.cache_write_price
            end
            -- Every model in genai-prices that has such writes charges twice its input for them.
            + checked.long_writes * 2 * prices.input_price
        ) / 1e6 end as own_price,
        case
            when
                checked.cache_reads > 0 and prices.input_price is not null
                and prices.cached_input_price is null
                then 'The price in the settings has no cached_input.'
            when prices.input_price is not null
                then 'The price in the settings has no cache_write.'
            when checked.service_tier is not null
                then 'The settings have no price for the ' || checked.service_tier || ' tier.'
            else 'The settings have no price for the model.'
        end as fault_in_settings,
        -- A function is not called for a NULL, so this costs nothing unless it is asked for.
        list_price(
            case
                when
                    settings.list_prices_version is not null and prices.input_price is null
                    and checked.stated_cost is null and checked.fault_in_log is null
                    then checked.llm_model
            end,
            coalesce(checked.service_tier, ''),
            checked.input_tokens,
            checked.cache_reads,
            checked.cache_writes,
            checked.long_writes,
            checked.whole_output_tokens,
            checked.is_llm_call and checked.call_count is null,
            coalesce({{ tracemart.microseconds('checked.priced_at') }}, 0)
        ) as listed
    from checked
    cross join settings
    left join model_prices as prices
        on
            checked.llm_model = prices.llm_model and prices.preference = 1
            and coalesce(' (' || checked.service_tier || ')', '') = prices.tier
{%- endmacro %}
