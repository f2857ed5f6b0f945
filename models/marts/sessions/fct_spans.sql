with texts as (
    select * from {{ ref('int_spans__arranged') }}
    where input is not null or output is not null
)

select
    sessions.run,
    sessions.project,
    sessions.model,
    {%- for column in [
        'session_id', 'span_id', 'parent_span_id', 'position', 'depth', 'descendant_count', 'kind',
        'name', 'raw_name', 'agent', 'started_at', 'duration_ms', 'is_error', 'is_error_origin',
        'error_type', 'error_message', 'error_location', 'is_failed', 'is_retry', 'retry_attempt',
        'retry_basis', 'retried_span_id', 'is_in_retry', 'is_superseded', 'repeats_parent',
        'wraps_llm', 'llm_model', 'input_tokens', 'output_tokens', 'total_tokens', 'cost_usd',
        'arguments', 'annotations', 'line', 'cached_input_tokens', 'cache_write_tokens',
        'reasoning_tokens', 'cost_basis', 'program'
    ] %}
        spans.{{ column }},
    {%- endfor %}
    texts.input,
    texts.output,
    spans.call_count,
    spans.unpriced_reason,
    spans.is_malformed,
    spans.exit_code
from {{ ref('int_spans') }} as spans
inner join {{ ref('int_sessions__in_runs') }} as sessions
    on spans.session_id = sessions.session_id
left join texts on spans.session_id = texts.session_id and spans.span_id = texts.span_id
