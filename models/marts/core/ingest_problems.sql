{# Each relation, with the value of each column that it doesn't have itself. #}
{% set no_line, no_run = 'cast(null as bigint)', 'cast(null as string)' %}
{% set sources = [
    ('of_files', {'run': no_run}),
    (ref('int_problems__answers'), {}),
    (ref('int_problems__sessions'), {}),
    (ref('int_problems__settings'), {'path': "'tracemart.yml'", 'line': no_line}),
    (ref('int_problems__judging'), {'line': no_line, 'severity': "'warning'"}),
    (ref('int_problems__reports'), {'line': no_line, 'severity': "'warning'"}),
    (ref('int_problems__scores'), {'severity': "'warning'"}),
    (ref('int_problems__grouping'), {'line': no_line}),
    (ref('int_problems__figures'), {'line': no_line, 'run': no_run}),
    (ref('int_problems__pooling'), {'path': "'tracemart.yml'", 'line': no_line}),
] %}

with uncounted_files as (
    select parts.path
    from {{ ref('int_sessions__parts') }} as parts
    left join {{ ref('int_trials__uncounted') }} as uncounted
        on parts.session_id = uncounted.trial_id
    group by parts.path
    having count(uncounted.trial_id) = count(*)
),

-- What readers found in each file. A file that holds only copies or replaced attempts bears on no
-- figure, so its warnings are left out. So are all problems of a table that proved to be no result.
of_files as (
    select * from {{ ref('stg_raw__problems') }}
    where
        (severity = 'error' or path not in (select uncounted_files.path from uncounted_files))
        and path not in (
            select roles.path from {{ ref('int_tables__roles') }} as roles
            where roles.table_role is null
        )
),

problems as (
    {% for relation, values in sources %}
        select
            {%- for column in ['path', 'line', 'severity', 'run'] %}
                {{ values.get(column, column) }} as problem_{{ column }},
            {%- endfor %}
            message
        from {{ relation }}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select
    row_number() over (order by problem_path, problem_line nulls first, message)
        as problem_number,
    problem_path as path,
    cast(problem_line as bigint) as line,
    problem_severity as severity,
    message,
    problem_run as named_run
from problems
