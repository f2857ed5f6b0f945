{#
    Everything that SQL engines spell differently. Models use these and never name an engine. The
    defaults are DuckDB's, and patterns are RE2's; spark.sql has Spark's forms.
#}

{% macro replace_matches(text, pattern, replacement) -%}
    {{ adapter.dispatch('replace_matches', 'tracemart')(text, pattern, replacement) }}
{%- endmacro %}

{% macro default__replace_matches(text, pattern, replacement) -%}
    regexp_replace({{ text }}, '{{ pattern }}', '{{ replacement }}', 'g')
{%- endmacro %}


{% macro has_match(text, pattern) -%}
    {{ adapter.dispatch('has_match', 'tracemart')(text, pattern) }}
{%- endmacro %}

{% macro default__has_match(text, pattern) -%}
    regexp_matches({{ text }}, '{{ pattern }}')
{%- endmacro %}


{# Empty without a match. #}
{% macro first_match(text, pattern, group=0) -%}
    {{ adapter.dispatch('first_match', 'tracemart')(text, pattern, group) }}
{%- endmacro %}

{% macro default__first_match(text, pattern, group) -%}
    regexp_extract({{ text }}, '{{ pattern }}', {{ group }})
{%- endmacro %}


{% macro all_matches(text, pattern) -%}
    {{ adapter.dispatch('all_matches', 'tracemart')(text, pattern) }}
{%- endmacro %}

{% macro default__all_matches(text, pattern) -%}
    regexp_extract_all({{ text }}, '{{ pattern }}', 0)
{%- endmacro %}


{# One row for each item of an array; use it in a select list. #}
{% macro each(array) -%}
    {{ adapter.dispatch('each', 'tracemart')(array) }}
{%- endmacro %}

{% macro default__each(array) -%}
    unnest({{ array }})
{%- endmacro %}


{% macro collect(value, order_by) -%}
    {{ adapter.dispatch('collect', 'tracemart')(value, order_by) }}
{%- endmacro %}

{% macro default__collect(value, order_by) -%}
    array_agg({{ value }} order by {{ order_by }})
{%- endmacro %}


{# A group's rows, in any order, as an array of structs for a UDF. #}
{% macro collect_rows(columns) -%}
    {{ adapter.dispatch('collect_rows', 'tracemart')(columns) }}
{%- endmacro %}

{% macro default__collect_rows(columns) -%}
    array_agg(struct_pack({{ columns | join(', ') }}))
{%- endmacro %}


{% macro join_items(array, separator) -%}
    {{ adapter.dispatch('join_items', 'tracemart')(array, separator) }}
{%- endmacro %}

{% macro default__join_items(array, separator) -%}
    array_to_string({{ array }}, {{ separator }})
{%- endmacro %}


{% macro item_count(array) -%}
    {{ adapter.dispatch('item_count', 'tracemart')(array) }}
{%- endmacro %}

{% macro default__item_count(array) -%}
    len({{ array }})
{%- endmacro %}


{# Counted from 1. #}
{% macro item_at(array, number) -%}
    {{ adapter.dispatch('item_at', 'tracemart')(array, number) }}
{%- endmacro %}

{% macro default__item_at(array, number) -%}
    list_extract({{ array }}, {{ number }})
{%- endmacro %}


{% macro text_array(items) -%}
    {{ adapter.dispatch('text_array', 'tracemart')(items) }}
{%- endmacro %}

{% macro default__text_array(items) -%}
    cast([{% for item in items %}'{{ item }}'{{ ', ' if not loop.last }}{% endfor %}] as string[])
{%- endmacro %}


{% macro microseconds(timestamp) -%}
    {{ adapter.dispatch('microseconds', 'tracemart')(timestamp) }}
{%- endmacro %}

{% macro default__microseconds(timestamp) -%}
    epoch_us({{ timestamp }})
{%- endmacro %}


{# The array 1, 2, ... n. #}
{% macro count_to(n) -%}
    {{ adapter.dispatch('count_to', 'tracemart')(n) }}
{%- endmacro %}

{% macro default__count_to(n) -%}
    generate_series(1, {{ n }})
{%- endmacro %}


{# A group's distinct values, sorted and joined by commas. #}
{% macro distinct_values(text) -%}
    {{ adapter.dispatch('distinct_values', 'tracemart')(text) }}
{%- endmacro %}

{% macro default__distinct_values(text) -%}
    string_agg(distinct {{ text }}, ', ' order by {{ text }})
{%- endmacro %}


{% macro hex_number(digits) -%}
    {{ adapter.dispatch('hex_number', 'tracemart')(digits) }}
{%- endmacro %}

{% macro default__hex_number(digits) -%}
    cast('0x' || {{ digits }} as bigint)
{%- endmacro %}


{% macro as_numbers(texts) -%}
    {{ adapter.dispatch('as_numbers', 'tracemart')(texts) }}
{%- endmacro %}

{% macro default__as_numbers(texts) -%}
    cast({{ texts }} as double[])
{%- endmacro %}
