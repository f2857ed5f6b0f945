{{ config(materialized='tracemart_view') }}

select
    {%- for column in [
        'session_id', 'span_id', 'parent_span_id', 'position', 'last_position', 'depth', 'kind',
        'raw_name', 'agent', 'started_at', 'measured_ms', 'turn', 'is_marked_retry',
        'marked_attempt', 'annotations', 'line', 'is_malformed', 'may_write', 'result_digest',
        'found_nothing', 'exit_code'
    ] %}
        spans.{{ column }},
    {%- endfor %}
    {%- for column in ['name', 'program', 'error_type', 'error_message', 'location'] %}
        coalesce(traced_twice.{{ column }}, spans.{{ column }}) as {{ column }},
    {%- endfor %}
    coalesce(traced_twice.arguments, spans.arguments) as call_arguments,
    coalesce(traced_twice.is_inner and spans.kind = 'TOOL', false) as repeats_parent,
    coalesce(counted.is_call, spans.kind = 'LLM') as is_llm_call,
    case
        when coalesce(counted.is_call, spans.kind = 'LLM') and spans.call_count > 1
            then spans.call_count
    end as call_count,
    {%- for column in ['is_twin', 'has_failed_wrapper', 'has_tokens_above', 'has_cost_above'] %}
        coalesce(counted.{{ column }}, false) as {{ column }},
    {%- endfor %}
    case
        when traced_twice.position is not null then traced_twice.error_position is not null
        -- A tree that a harness drew has no wrappers but LLM spans.
        when counted.repeats_error and (spans.kind = 'LLM' or not sessions.has_retry_marks)
            then false
        else spans.is_error
    end as is_error,
    coalesce(traced_twice.error_position, spans.position) as error_position,
    spans.is_error or traced_twice.error_position is not null or coalesce(counted.is_error, false)
        as is_failed,
    {%- for column in [
        'input_tokens', 'output_tokens', 'tokens', 'cached_input_tokens', 'cache_write_tokens',
        'long_cache_write_tokens', 'reasoning_tokens', 'cost_usd', 'service_tier'
    ] %}
        case
            when counted.position is not null then counted.{{ column }}
            when spans.kind = 'LLM' then spans.{{ column }}
        end as {{ column }},
    {%- endfor %}
    case
        when counted.tokens > 0 then counted.llm_model
        when spans.kind = 'LLM' then coalesce(counted.llm_model, spans.llm_model)
    end as llm_model,
    coalesce(spans.started_at, sessions.started_at) as priced_at
from {{ ref('int_spans__arranged') }} as spans
left join {{ ref('int_sessions__merged') }} as sessions on spans.session_id = sessions.session_id
left join {{ ref('int_spans__traced_twice') }} as traced_twice
    on spans.session_id = traced_twice.session_id and spans.position = traced_twice.position
left join {{ ref('int_spans__usage') }} as counted
    on spans.session_id = counted.session_id and spans.position = counted.position
