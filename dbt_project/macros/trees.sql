{#
    In tree order, a span's descendants hold the positions after its own, up to last_position.
    That lets a window answer questions about subtrees without a recursive query.
#}

{% macro has_descendant(condition) -%}
    coalesce(
        min(case when {{ condition }} then position end) over (
            partition by session_id order by position desc
            rows between unbounded preceding and 1 preceding
        ) <= last_position,
        false
    )
{%- endmacro %}


{% macro has_ancestor(condition) -%}
    coalesce(
        max(case when {{ condition }} then last_position end) over (
            partition by session_id order by position
            rows between unbounded preceding and 1 preceding
        ) >= position,
        false
    )
{%- endmacro %}


{# The milliseconds that a span meeting `condition` adds. `basis` is what shows their overlap. #}
{% macro new_milliseconds(condition, basis) -%}
    case
        when not ({{ condition }}) then null
        {%- if basis == 'clock' %}
        else greatest(0, ended_us - greatest(
            started_us,
            max(case when {{ condition }} then ended_us end) over (
                partition by session_id order by started_us, position
                rows between unbounded preceding and 1 preceding
            )
        )) / 1000
        {%- elif basis == 'nesting' %}
        when not {{ tracemart.has_ancestor(condition) }} then duration_ms
        {%- else %}
        else duration_ms
        {%- endif %}
    end
{%- endmacro %}


{# The columns of stg_raw__spans that don't depend on a span's place in its tree. #}
{% macro span_facts(relation) -%}
    {%- for column in [
        'span_id', 'parent_span_id', 'kind', 'name', 'raw_name', 'started_at', 'ended_at',
        'duration_ms', 'turn', 'is_flagged', 'error_type', 'error_message', 'is_marked_retry',
        'marked_attempt', 'llm_model', 'input_tokens', 'output_tokens', 'total_tokens', 'cost_usd',
        'arguments', 'annotations', 'line', 'cached_input_tokens', 'cache_write_tokens',
        'reasoning_tokens', 'input', 'output', 'response_id', 'reply_digest', 'program',
        'call_count', 'service_tier', 'long_cache_write_tokens', 'is_malformed', 'may_write',
        'result_digest', 'found_nothing', 'exit_code'
    ] -%}
        {{ relation }}.{{ column }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{%- endmacro %}
