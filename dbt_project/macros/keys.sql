{#
    A mart's `unique_key` is tested as the mart is built. So it holds under `dbt run` too, which
    publishes, and it costs no node of dbt's. Its columns can't be NULL, but for its `may_be_null`.
#}

{% macro key_violations(node) -%}
    {%- set columns = node.config.unique_key -%}
    select {{ columns | join(', ') }}
    from {{ node.relation_name }}
    group by {{ columns | join(', ') }}
    having
        count(*) > 1
        {%- for column in columns if column not in node.config.meta.get('may_be_null', []) %}
        or {{ column }} is null
        {%- endfor %}
    limit 1
{%- endmacro %}


{# `after` takes the statements that build the node, since each of dbt's queries has a cost. #}
{% macro require_key(node, after='') %}
    {% if node.config.get('unique_key') %}
        {% set query = after ~ tracemart.key_violations(node) %}
        {% set _, cursor = adapter.add_query(query, auto_begin=false) %}
        {% if cursor.fetchall() %}
            {% do exceptions.raise_database_error(
                'The key of ' ~ node.name ~ ' (' ~ node.config.unique_key | join(', ')
                ~ ') is repeated or NULL in some rows.'
            ) %}
        {% endif %}
    {% endif %}
{% endmacro %}
