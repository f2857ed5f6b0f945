{#
    A package's own naming macros outrank the root project's, for the package's nodes alone. These
    keep the marts where readers look for them, whatever a user's project does to its own names.
#}

{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- set is_mart = node.resource_type == 'model' and node.fqn[1] == 'marts' -%}
    {{ dbt.default__generate_schema_name(none if is_mart else custom_schema_name, node) }}
{%- endmacro %}


{% macro generate_alias_name(custom_alias_name=none, node=none) -%}
    {{ dbt.default__generate_alias_name(custom_alias_name, node) }}
{%- endmacro %}
