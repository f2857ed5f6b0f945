{#
    dbt's own materializations build under a temporary name, rename, drop and query the catalog, so
    that a live table is never missing. That takes longer than most of our models do, and nobody
    reads the working file during a build. On DuckDB these are one statement each.
#}

{% materialization tracemart_table, adapter='duckdb' %}
    {{ return(tracemart.create_or_replace('table')) }}
{% endmaterialization %}

{% materialization tracemart_view, adapter='duckdb' %}
    {{ return(tracemart.create_or_replace('view')) }}
{% endmaterialization %}

{% materialization tracemart_incremental, adapter='duckdb' %}
    {% if not is_incremental() %}
        {{ return(tracemart.create_or_replace('table')) }}
    {% endif %}
    {% set statements %}
        {{ tracemart.drop_stale_rows(model) }};
        insert into {{ this }} ({{ sql }}
        )
    {% endset %}
    {{ return(tracemart.build_with(statements, 'table')) }}
{% endmaterialization %}


{% macro create_or_replace(type) %}
    {% set statement %}
        create or replace {{ type }} {{ this }} as
        {% if model.contract.enforced -%}
            select
            {%- for name, column in model.columns.items() %}
                cast("{{ name }}" as {{ column.data_type }}) as "{{ name }}",
            {%- endfor %}
            from
        {%- endif %}
        ({{ sql }}
        )
    {% endset %}
    {{ return(tracemart.build_with(statement, type)) }}
{% endmacro %}


{# dbt's `statement` would also write the SQL to target/run/, and target/compiled/ has it already. #}
{% macro build_with(statements, type) %}
    {% if model.config.get('unique_key') %}
        {% do tracemart.require_key(model, after=statements ~ ';') %}
    {% else %}
        {% do adapter.add_query(statements, auto_begin=false) %}
    {% endif %}
    {% do store_raw_result('main', message='OK', code=none, rows_affected=none) %}
    {{ return({'relations': [this.incorporate(type=type)]}) }}
{% endmacro %}


{# `dbt compile` leaves these out, so tracemart/build/planning.py asks for them here. #}
{% macro other_statements() -%}
    {%- set statements = {} -%}
    {%- for node in (graph.nodes.values() if execute else []) -%}
        {%- if node.config.materialized == 'tracemart_incremental' -%}
            {%- do statements.update({node.name: {'deletion': tracemart.drop_stale_rows(node)}}) -%}
        {%- elif node.config.get('unique_key') -%}
            {%- do statements.update({node.name: {'key_test': tracemart.key_violations(node)}}) -%}
        {%- endif -%}
    {%- endfor -%}
    {{ tojson(statements) }}
{%- endmacro %}


{# dbt's own knows only its own materialization. This one serves only our models. #}
{% macro is_incremental() %}
    {{ return(
        execute and model.config.materialized == 'tracemart_incremental'
        and not should_full_refresh() and load_cached_relation(this) is not none
    ) }}
{% endmacro %}
