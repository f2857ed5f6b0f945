-- A harness that kept no log of its agent gives one span, and the calls are then unknown.

{% set is_logged = "bool_or(name != '(totals only)')" %}

select
    session_id,
    count(*) as span_count,
    case when {{ is_logged }} then count(*) filter (where kind = 'LLM' and not wraps_llm) end
        as llm_calls,
    case when {{ is_logged }} then count(*) filter (where kind = 'TOOL' and not repeats_parent) end
        as tool_calls,
    case when {{ is_logged }} then count(*) filter (where is_error) end as error_count,
    case when {{ is_logged }} then count(*) filter (where is_error_origin) end
        as error_origin_count,
    case when {{ is_logged }} then count(*) filter (where is_retry) end as retry_count,
    case when {{ is_logged }} then coalesce(max(retry_attempt), 0) end as max_retry_attempt,
    cast(sum(input_tokens) as bigint) as input_tokens,
    cast(sum(output_tokens) as bigint) as output_tokens,
    cast(sum(total_tokens) as bigint) as total_tokens,
    cast(sum(cached_input_tokens) as bigint) as cached_input_tokens,
    cast(sum(reasoning_tokens) as bigint) as reasoning_tokens,
    count(*) filter (where total_tokens > 0 and cost_usd is null) as unpriced_calls,
    count(*) filter (where cost_basis = 'estimate') as estimated_calls,
    sum(cost_usd) as known_cost_usd
from {{ changed(ref('int_spans')) }}
group by session_id
