-- A subject's own attributes outrank those of its task.

with subjects as (
    select * from {{ ref('int_subjects') }}
),

attributes as (
    select
        coalesce(split_sessions.session_id, raw_rows.session_id) as session_id,
        raw_rows.answer_id,
        raw_rows.task_id,
        raw_rows.name,
        raw_rows.value,
        raw_rows.path
    from {{ ref('stg_raw__attributes') }} as raw_rows
    left join {{ ref('int_sessions__split') }} as split_sessions
        on raw_rows.session_id = split_sessions.part_id
),

candidates as (
    {%- for owner in ['answer_id', 'session_id'] %}
        select
            subjects.subject_id,
            attributes.name,
            attributes.value,
            attributes.path,
            {{ loop.index }} as preference
        from subjects
        inner join attributes on subjects.{{ owner }} = attributes.{{ owner }}
        union all
    {%- endfor %}
    select
        subjects.subject_id,
        attributes.name,
        attributes.value,
        attributes.path,
        3 as preference
    from subjects
    inner join {{ ref('int_tasks__truth') }} as tasks
        on subjects.benchmark = tasks.dataset and subjects.task_id = tasks.task_id
    inner join attributes on tasks.path = attributes.path and tasks.task_id = attributes.task_id
),

ranked as (
    select
        *,
        row_number() over (partition by subject_id, name order by preference, path, value) as place
    from candidates
)

select
    subject_id,
    name,
    value,
    preference = 3 as is_of_task
from ranked
where place = 1
