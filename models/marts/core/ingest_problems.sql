{# Each relation's line, severity and run: its own column, or the value that stands for it. #}
{% set no_line, no_run = 'cast(null as bigint)', 'cast(null as string)' %}
{% set sources = [
    ('of_files', 'line', 'severity', no_run),
    (ref('int_problems__answers'), 'line', 'severity', 'run'),
    (ref('int_problems__sessions'), 'line', 'severity', 'run'),
    (ref('int_problems__datasets'), 'line', 'severity', 'run'),
    (ref('int_problems__judging'), no_line, "'warning'", 'run'),
    (ref('int_problems__scores'), 'line', "'warning'", 'run'),
    (ref('int_problems__grouping'), no_line, 'severity', 'run'),
    (ref('int_problems__figures'), no_line, 'severity', no_run),
    (ref('int_problems__pooling'), no_line, 'severity', 'run'),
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
    {% for relation, line, severity, run in sources %}
        select
            path,
            {{ line }} as problem_line,
            {{ severity }} as problem_severity,
            message,
            {{ run }} as named_run
        from {{ relation }}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select
    row_number() over (order by path, problem_line nulls first, message) as problem_number,
    path,
    cast(problem_line as bigint) as line,
    problem_severity as severity,
    message,
    named_run
from problems
