{# White space as Python's str.split sees it, so that SQL and the Python API agree. #}
{% macro collapse_spaces(text) -%}
    {%- set spaces = '[\\t-\\r\\x1c-\\x1f\\x{85}\\p{Z}]+' -%}
    trim({{ tracemart.replace_matches(text, spaces, ' ') }})
{%- endmacro %}


{# GAIA's test split writes `?` for a truth that it withholds. #}
{% macro usable_truth(text) -%}
    case when {{ tracemart.collapse_spaces(text) }} not in ('', '?') then {{ text }} end
{%- endmacro %}


{# `*` in the pattern matches any text, and nothing else is special. #}
{% macro fits_wildcard(text, pattern) -%}
    {{ text }} like replace(
        replace(replace(replace({{ pattern }}, '!', '!!'), '%', '!%'), '_', '!_'), '*', '%'
    ) escape '!'
{%- endmacro %}


{# Steps up and down between two files, given the folders above each. #}
{% macro folder_distance(folders_a, folders_b) -%}
    {{ tracemart.item_count(folders_a) }} + {{ tracemart.item_count(folders_b) }}
    - 2 * {{ tracemart.item_count('array_intersect(' ~ folders_a ~ ', ' ~ folders_b ~ ')') }}
{%- endmacro %}


{# A short digest of a group's values, whatever their order. A sum keeps it small at any size. #}
{% macro fingerprint(text) -%}
    left(md5(cast(sum({{ tracemart.hex_number('left(md5(' ~ text ~ '), 15)') }}) as string)), 16)
{%- endmacro %}
