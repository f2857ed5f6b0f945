with problems as (
    {% for relation in [
        ref('stg_raw__problems'), ref('int_problems__answers'), ref('int_problems__sessions'),
        ref('int_problems__datasets')
    ] %}
        select
            path,
            line,
            severity,
            message
        from {{ relation }}
        union all
    {% endfor %}
    select
        path,
        null as line,
        'warning' as severity,
        message
    from {{ ref('int_problems__reports') }}
    union all
    select
        path,
        line,
        'warning' as severity,
        message
    from {{ ref('int_problems__scores') }}
    union all
    {% for name in ['int_problems__grouping', 'int_problems__figures', 'int_problems__versions'] %}
        select
            path,
            cast(null as bigint) as line,
            severity,
            message
        from {{ ref(name) }}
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
