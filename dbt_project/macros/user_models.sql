{# Guards for a user's project, against two mistakes that dbt would let change figures unseen. #}

{# ref() prefers the root project's model, so one named like ours would replace it in our marts. #}
{% macro refuse_taken_names() %}
    {% set nodes = graph.nodes.values()
        | selectattr('resource_type', 'in', ['model', 'seed', 'snapshot']) | list %}
    {% set ours = nodes | selectattr('package_name', '==', 'tracemart') | map(attribute='name') | list %}
    {% for node in nodes if node.package_name != 'tracemart' %}
        {% if node.name | lower in ours or node.alias | lower == 'build_info' %}
            {% do exceptions.raise_compiler_error(
                node.original_file_path ~ ": tracemart has a table named '" ~ node.name ~ "' too. Rename yours."
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# A model that names a table without ref() may run before it, and would read the last build's rows. #}
{% macro drop_last_build() %}
    {% set is_rebuilt = {} %}
    {% for node in graph.nodes.values() if node.resource_type in ('model', 'seed', 'snapshot') %}
        {% do is_rebuilt.update({(node.schema | lower, node.alias | lower):
            node.unique_id in selected_resources
            and node.config.materialized not in ('incremental', 'snapshot')
        }) %}
    {% endfor %}
    {# What is outside the graph is a removed model, unless a hook of the user's may have made it. #}
    {% set has_hooks = graph.nodes.values() | selectattr('resource_type', '==', 'operation')
        | rejectattr('package_name', '==', 'tracemart') | list %}
    {% set relations = run_query(
        "select table_schema, table_name, table_type from information_schema.tables"
        ~ " where table_catalog = current_database() and table_schema != 'raw'"
    ) %}
    {% for schema, name, type in relations
        if is_rebuilt.get((schema | lower, name | lower), not has_hooks) %}
        {% do adapter.drop_relation(api.Relation.create(
            target.database, schema, name, type='view' if type == 'VIEW' else 'table'
        )) %}
    {% endfor %}
{% endmacro %}
