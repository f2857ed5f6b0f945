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


{% macro distinct_values(text) -%}
    string_agg(distinct {{ text }}, ', ' order by {{ text }})
{%- endmacro %}


{# A short digest of a group's values, whatever their order. #}
{% macro fingerprint(text) -%}
    left(md5(string_agg(md5({{ text }}), '' order by md5({{ text }}))), 16)
{%- endmacro %}
