{# The groups of endings and flags that several models treat alike. A cause has the same names. #}

{% macro is_limit(ending) -%}
    {{ ending }} in ('step_limit', 'budget_limit')
{%- endmacro %}


{# The agent had its fair chance, and didn't get to the end. #}
{% macro is_unfinished(ending) -%}
    ({{ ending }} = 'crashed' or {{ tracemart.is_limit(ending) }})
{%- endmacro %}


{% macro never_ran(flag) -%}
    {{ flag }} in ('agent_never_ran', 'grader_never_ran')
{%- endmacro %}
