{# Spark's forms of the macros in dialect.sql. #}

{# A raw literal for Java, whose \b and $ are wider than RE2's. #}
{% macro java_pattern(pattern) -%}
    {%- set ascii_boundary = '(?:(?<=\\w)(?!\\w)|(?<!\\w)(?=\\w))' -%}
    {%- set anchored = pattern[:-1] ~ '\\z' if pattern.endswith('$') else pattern -%}
    r'{{ anchored | replace('\\b', ascii_boundary) }}'
{%- endmacro %}

{% macro spark__replace_matches(text, pattern, replacement) -%}
    regexp_replace(
        {{ text }}, {{ tracemart.java_pattern(pattern) }}, '{{ replacement | replace('\\', '$') }}'
    )
{%- endmacro %}

{% macro spark__has_match(text, pattern) -%}
    regexp_like({{ text }}, {{ tracemart.java_pattern(pattern) }})
{%- endmacro %}

{% macro spark__first_match(text, pattern, group) -%}
    regexp_extract({{ text }}, {{ tracemart.java_pattern(pattern) }}, {{ group }})
{%- endmacro %}

{% macro spark__all_matches(text, pattern) -%}
    regexp_extract_all({{ text }}, {{ tracemart.java_pattern(pattern) }}, 0)
{%- endmacro %}

{% macro spark__each(array) -%}
    explode({{ array }})
{%- endmacro %}

{% macro spark__collect(value, order_by) -%}
    sort_array(collect_list(struct({{ order_by }} as place, {{ value }} as item))).item
{%- endmacro %}

{% macro spark__collect_rows(columns) -%}
    collect_list(struct({{ columns | join(', ') }}))
{%- endmacro %}

{% macro spark__join_items(array, separator) -%}
    array_join({{ array }}, {{ separator }})
{%- endmacro %}

{% macro spark__item_count(array) -%}
    array_size({{ array }})
{%- endmacro %}

{% macro spark__item_at(array, number) -%}
    try_element_at({{ array }}, cast({{ number }} as int))
{%- endmacro %}

{% macro spark__text_array(items) -%}
    cast(array({% for item in items %}'{{ item }}'{{ ', ' if not loop.last }}{% endfor %})
        as array<string>)
{%- endmacro %}

{# The session's time zone is UTC. #}
{% macro spark__microseconds(timestamp) -%}
    unix_micros(cast({{ timestamp }} as timestamp))
{%- endmacro %}

{% macro spark__count_to(n) -%}
    sequence(1, {{ n }})
{%- endmacro %}

{% macro spark__distinct_values(text) -%}
    case when count({{ text }}) > 0 then array_join(sort_array(collect_set({{ text }})), ', ') end
{%- endmacro %}

{% macro spark__hex_number(digits) -%}
    cast(conv({{ digits }}, 16, 10) as decimal(20))
{%- endmacro %}

{% macro spark__as_numbers(texts) -%}
    cast({{ texts }} as array<double>)
{%- endmacro %}


{#
    Spark infers other types than DuckDB does, such as int for a row number, so the columns are cast
    to their contract's. The schema is new, so there is nothing to replace.
#}
{% materialization tracemart_table, adapter='spark' %}
    {% set relation = this.incorporate(type='table') %}
    {% set types = {'string[]': 'array<string>', 'timestamp': 'timestamp_ntz'} %}
    {% call statement('main') %}
        create table {{ relation }} using parquet as
        select
            {% for name in get_columns_in_query(sql) if config.get('contract').enforced %}
                {% set type = model.columns[name].data_type %}
                cast(`{{ name }}` as {{ types.get(type, type) }}) as `{{ name }}`
                {{- ',' if not loop.last }}
            {% else %}
                *
            {% endfor %}
        from ({{ sql }}
        )
    {% endcall %}
    {% do tracemart.require_key(model) %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{% materialization tracemart_view, adapter='spark' %}
    {{ return(dbt.materialization_view_spark()) }}
{% endmaterialization %}
