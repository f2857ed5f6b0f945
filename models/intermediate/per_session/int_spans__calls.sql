{{ config(materialized='view') }}

select
    spans.*,
    coalesce(traced_twice.repeats_parent, false) as repeats_parent,
    coalesce(counted.is_call, spans.kind = 'LLM') as is_llm_call,
    coalesce(counted.is_twin, false) as is_twin,
    spans.is_error or coalesce(traced_twice.inner_is_error, counted.is_error, false) as is_failed,
    coalesce(spans.arguments, traced_twice.inner_arguments) as call_arguments,
    {%- for column in [
        'input_tokens', 'output_tokens', 'tokens', 'cached_input_tokens', 'cache_write_tokens',
        'reasoning_tokens', 'cost_usd'
    ] %}
        case
            when counted.position is not null then counted.{{ column }}
            when spans.kind = 'LLM' then spans.{{ column }}
        end as counted_{{ column }},
    {%- endfor %}
    case
        when spans.kind = 'LLM' or counted.tokens > 0
            then coalesce(counted.llm_model, spans.llm_model)
    end as counted_model
from {{ ref('int_spans__arranged') }} as spans
left join {{ ref('int_spans__traced_twice') }} as traced_twice
    on spans.session_id = traced_twice.session_id and spans.position = traced_twice.position
left join {{ ref('int_spans__usage') }} as counted
    on spans.session_id = counted.session_id and spans.position = counted.position
