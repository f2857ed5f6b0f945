{# An action is written as a reference writes a step: `TOOL: book with exactly {"nights": 2}`. #}

{# The action without its arguments. #}
{% macro step_of(action) -%}
    {{ tracemart.replace_matches(action, '(?s) with( exactly| at most)? [{] *["}].*', '') }}
{%- endmacro %}


{# A name in lower case, with a space on each side of each word, however they were joined. #}
{% macro words_in_name(name) -%}
    {%- set parted = tracemart.replace_matches(name, '([a-z0-9])([A-Z])', '\\1 \\2') -%}
    ' ' || {{ tracemart.replace_matches('lower(' ~ parted ~ ')', '[^a-z0-9]+', ' ') }} || ' '
{%- endmacro %}


{% macro shared_count(array_a, array_b) -%}
    {{ tracemart.item_count('array_intersect(' ~ array_a ~ ', ' ~ array_b ~ ')') }}
{%- endmacro %}
