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


{#
    The milliseconds that a span meeting `condition` adds to those before it, so that the sum
    counts each moment once. Without a clock only nesting can be seen, not parallel calls.
#}
{% macro new_milliseconds(condition) -%}
    case
        when not ({{ condition }}) then null
        when has_clock
            then greatest(0, ended_us - greatest(
                started_us,
                max(case when {{ condition }} then ended_us end) over (
                    partition by session_id order by started_us, position
                    rows between unbounded preceding and 1 preceding
                )
            )) / 1000
        when not {{ tracemart.has_ancestor(condition) }} then duration_ms
    end
{%- endmacro %}
