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
