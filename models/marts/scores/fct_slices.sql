with subjects as (
    select * from {{ ref('int_subjects') }}
),

of_tasks as (
    select
        subjects.run,
        subjects.subject_id,
        tasks.attribute,
        tasks.value
    from subjects
    inner join {{ ref('int_tasks__slices') }} as tasks
        on subjects.benchmark = tasks.dataset and subjects.task_id = tasks.task_id
),

written as (
    select
        subjects.run,
        subjects.subject_id,
        attributes.name as attribute,
        attributes.value
    from subjects
    inner join {{ ref('int_attributes') }} as attributes
        on subjects.subject_id = attributes.subject_id
    inner join {{ ref('int_attributes__sliced') }} as sliced
        on subjects.run = sliced.run and attributes.name = sliced.name
),

-- A file's own attribute outranks one of ours with its name, but a level is the same in both.
candidates as (
    select * from of_tasks
    where
        not exists (
            select 1 from written
            where
                written.run = of_tasks.run and written.attribute = of_tasks.attribute
                and written.attribute != 'level'
        )
    union all
    select * from written
    where not exists (
        select 1 from of_tasks
        where
            of_tasks.run = written.run and of_tasks.attribute = 'level'
            and lower(written.attribute) = 'level'
    )
),

usable as (
    select
        candidates.run,
        candidates.attribute
    from candidates
    cross join {{ ref('stg_raw__settings') }} as settings
    group by candidates.run, candidates.attribute, settings.most_slices
    having count(distinct candidates.value) <= settings.most_slices
),

-- The slices that each subject falls in.
slices as (
    select candidates.*
    from candidates
    inner join usable on candidates.run = usable.run and candidates.attribute = usable.attribute
)

select
    subjects.run,
    subjects.project,
    subjects.model,
    subjects.benchmark,
    subjects.subject_id,
    subjects.session_id,
    subjects.task_id,
    subjects.trial,
    slices.attribute,
    slices.value,
    subjects.is_success
from slices
inner join {{ ref('int_subjects__outcomes') }} as subjects
    on slices.subject_id = subjects.subject_id
