{#
    dbt's own table is built aside and swapped in, and under a contract its query is planned three
    times. Nobody reads the working file during a build, so one statement does, in half the time.
#}
{% materialization table, adapter='duckdb' %}
    {% set relation = this.incorporate(type='table') %}
    {% set existing = load_cached_relation(this) %}
    {% if existing and not existing.is_table %}
        {% do adapter.drop_relation(existing) %}
    {% endif %}

    {% call statement('main') %}
        create or replace table {{ relation }} as ({{ sql }}
        )
    {% endcall %}
    {% if config.get('contract').enforced %}
        {% do get_assert_columns_equivalent('select * from ' ~ relation) %}
    {% endif %}

    {% do adapter.commit() %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}


{#
    Spark infers other types than DuckDB does, such as int for a row number, so the columns are cast
    to their contract's. The schema is new, so there is nothing to replace.
#}
{% materialization table, adapter='spark' %}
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
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
