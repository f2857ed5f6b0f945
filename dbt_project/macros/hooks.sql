{# The hooks only hand over to Python: see tracemart/build/dbt_hooks.py. #}

{% macro ingest() %}
    {% if tracemart.is_building() %}
        {% set selected = set(selected_resources) %}
        {% set nodes = [] %}
        {% set seed_roots = [] %}
        {% for node in graph.nodes.values()
            if node.resource_type in ('model', 'seed', 'snapshot', 'test') %}
            {% set is_in_working_file = node.database == 'tracemart' %}
            {% set columns = node.get('columns', {}) if is_in_working_file else {} %}
            {% if is_in_working_file and node.resource_type == 'seed'
                and node.package_name != 'tracemart' %}
                {% do seed_roots.append(node.root_path) %}
            {% endif %}
            {% do nodes.append({
                'id': node.unique_id,
                'file': node.original_file_path,
                'database': node.database,
                'schema': node.schema,
                'name': node.alias,
                'type': node.resource_type,
                'fqn': node.fqn,
                'materialized': node.config.get('materialized'),
                'description': node.description,
                'columns': dict(zip(columns, columns.values() | map(attribute='description'))),
                'parents': node.depends_on.get('nodes', []),
                'is_selected': node.unique_id in selected,
                'is_published_by_session':
                    'is_published_by_session' in (node.config.get('meta') or {}),
            }) %}
        {% endfor %}
        {% do tracemart.call_plugin({
            'hook': 'start',
            'command': flags.WHICH,
            'is_sampled': true if invocation_args_dict.get('empty')
                or invocation_args_dict.get('sample') else false,
            'nodes': nodes,
            'seed_roots': seed_roots,
        }) %}
        {% if flags.WHICH in ('build', 'run') and target.database == 'tracemart'
            and nodes | rejectattr('fqn.0', '==', 'tracemart') | list %}
            {% do tracemart.drop_last_build() %}
        {% endif %}
    {% endif %}
{% endmacro %}


{% macro publish(results) %}
    {% if tracemart.is_building() %}
        {% set statuses = [] %}
        {% for result in results %}
            {% do statuses.append([result.node.unique_id, result.status | string]) %}
        {% endfor %}
        {% do tracemart.call_plugin({'hook': 'finish', 'results': statuses}) %}
    {% endif %}
{% endmacro %}


{# dbt selects a test with any one of its models, though the others may not be built. #}
{% macro lacks_its_models(test) %}
    {% if not tracemart.is_building() or not test.depends_on.nodes
        | reject('in', selected_resources) | select('in', graph.nodes) | list %}
        {% do return(false) %}
    {% endif %}
    {% do return(not tracemart.call_plugin({'hook': 'can_test', 'test': test.unique_id})) %}
{% endmacro %}


{# On Spark, tracemart/spark/build.py ingests before dbt, and publishes after it. #}
{% macro is_building() %}
    {% do return(
        execute and target.type == 'duckdb'
        and flags.WHICH in ('build', 'run', 'seed', 'snapshot', 'retry')
    ) %}
{% endmacro %}


{% macro call_plugin(request) %}
    {% set argument = dbt.escape_single_quotes(tojson(request)) %}
    {% set reply = fromjson(run_query("select tracemart_hook('" ~ argument ~ "')")[0][0]) %}
    {% if reply.error %}
        {% do exceptions.raise_compiler_error(reply.error) %}
    {% endif %}
    {% for line in reply.messages %}
        {% do log(line, info=true) %}
    {% endfor %}
    {% do return(reply.get('result')) %}
{% endmacro %}
