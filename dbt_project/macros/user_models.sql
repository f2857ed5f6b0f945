{#
    A model that names a table without ref() may run before it, and would read the last build's
    rows. So this drops what is about to be built, in the working file and in no other database.
#}
{% macro drop_last_build() %}
    {% set is_rebuilt = {} %}
    {% for node in graph.nodes.values() if node.resource_type in ('model', 'seed', 'snapshot')
        and node.database == 'tracemart' %}
        {% do is_rebuilt.update({(node.schema | lower, node.alias | lower):
            node.unique_id in selected_resources
            and node.config.materialized not in ('incremental', 'tracemart_incremental', 'snapshot')
        }) %}
    {% endfor %}
    {# What is outside the graph is a removed model, unless a hook of the user's may have made it. #}
    {% set has_hooks = graph.nodes.values() | selectattr('resource_type', '==', 'operation')
        | rejectattr('package_name', '==', 'tracemart') | list %}
    {% set relations = run_query(
        "select table_schema, table_name, table_type from information_schema.tables"
        ~ " where table_catalog = 'tracemart' and table_schema != 'raw'"
    ) %}
    {% for schema, name, type in relations
        if is_rebuilt.get((schema | lower, name | lower), not has_hooks) %}
        {% do adapter.drop_relation(api.Relation.create(
            'tracemart', schema, name, type='view' if type == 'VIEW' else 'table'
        )) %}
    {% endfor %}
{% endmacro %}
