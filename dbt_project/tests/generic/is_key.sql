{# Unique and never NULL, in one test because every dbt node costs time in each build. #}
{% test is_key(model, columns, may_be_null=[]) %}
    select {{ columns | join(', ') }}
    from {{ model }}
    group by {{ columns | join(', ') }}
    having
        count(*) > 1
        {%- for column in columns if column not in may_be_null %} or {{ column }} is null{% endfor %}
{% endtest %}
