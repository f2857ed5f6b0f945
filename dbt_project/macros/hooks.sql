{# The hooks only hand over to Python: see tracemart/warehouse/dbt_plugin.py. #}

{% macro ingest() %}
    {% if execute and flags.WHICH in ('build', 'run') %}
        {% set seeds = graph.nodes.values() | selectattr('resource_type', '==', 'seed')
            | rejectattr('package_name', '==', 'tracemart') %}
        {% do tracemart.call_plugin('ingest', {
            'seed_roots': seeds | map(attribute='root_path') | list,
        }) %}
        {% if graph.nodes.values() | rejectattr('package_name', '==', 'tracemart')
            | rejectattr('resource_type', '==', 'operation') | list %}
            {% do tracemart.refuse_taken_names() %}
            {% do tracemart.drop_last_build() %}
        {% endif %}
    {% endif %}
{% endmacro %}


{% macro publish(results) %}
    {% if execute and flags.WHICH in ('build', 'run', 'retry') %}
        {% set statuses = {} %}
        {% for result in results %}
            {% do statuses.update({result.node.unique_id: result.status | string}) %}
        {% endfor %}
        {% set nodes = [] %}
        {% for node in graph.nodes.values() %}
            {% set descriptions = {} %}
            {% for name, column in node.get('columns', {}).items() %}
                {% do descriptions.update({name: column.description}) %}
            {% endfor %}
            {% do nodes.append({
                'name': node.alias,
                'schema': node.schema,
                'type': node.resource_type,
                'fqn': node.fqn,
                'materialized': node.config.get('materialized'),
                'description': node.description,
                'columns': descriptions,
                'status': statuses.get(node.unique_id),
                'is_published_by_session':
                    'is_published_by_session' in (node.config.get('meta') or {}),
            }) %}
        {% endfor %}
        {% do tracemart.call_plugin('publish', {
            'command': invocation_args_dict.get('which'),
            'is_sampled': true if invocation_args_dict.get('empty')
                or invocation_args_dict.get('sample') else false,
            'statuses': statuses.values() | list,
            'nodes': nodes,
        }) %}
    {% endif %}
{% endmacro %}


{% macro call_plugin(function, request) %}
    {% do adapter.dispatch('call_plugin', 'tracemart')(function, request) %}
{% endmacro %}

{% macro default__call_plugin(function, request) %}
    {% set argument = dbt.escape_single_quotes(tojson(request)) %}
    {% set reply = fromjson(run_query('select ' ~ function ~ "('" ~ argument ~ "')")[0][0]) %}
    {% for line in reply.messages %}
        {% do log(line, info=true) %}
    {% endfor %}
    {% if reply.error %}
        {% do exceptions.raise_compiler_error(reply.error) %}
    {% endif %}
{% endmacro %}
