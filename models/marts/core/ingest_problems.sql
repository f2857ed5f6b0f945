with problems as (
    {% for relation in [
        source('raw', 'problems'), ref('int_problems__answers'), ref('int_problems__sessions')
    ] %}
        select
            path,
            line,
            severity,
            message
        from {{ relation }}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select
    row_number() over (order by path, line nulls first, message) as problem_number,
    path,
    cast(line as bigint) as line,
    severity,
    message
from problems
