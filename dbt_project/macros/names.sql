{#
    A package's own naming macros outrank the root project's, for the package's nodes alone. These
    keep our models in the working file and the marts where readers look for them, whatever a user's
    project and profile do to their own names.
#}

{% macro generate_database_name(custom_database_name=none, node=none) -%}
    {%- if target.type != 'duckdb' -%}
        {%- do return(dbt.generate_database_name(custom_database_name, node)) -%}
    {%- endif -%}
    {%- if 'tracemart.warehouse.dbt_plugin' not in target.plugins | string -%}
        {%- do exceptions.raise_compiler_error(
            "The target '" ~ target.name ~ "' lacks tracemart's plugin. "
            ~ "Add this to it in profiles.yml:\nplugins:\n  - module: tracemart.warehouse.dbt_plugin"
        ) -%}
    {%- endif -%}
    tracemart
{%- endmacro %}


{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- set is_mart = node.resource_type == 'model' and node.fqn[1] == 'marts' -%}
    {{ 'main' if target.type == 'duckdb' else target.schema }}{{ '' if is_mart else '_internal' }}
{%- endmacro %}


{% macro generate_alias_name(custom_alias_name=none, node=none) -%}
    {{ dbt.default__generate_alias_name(custom_alias_name, node) }}
{%- endmacro %}
