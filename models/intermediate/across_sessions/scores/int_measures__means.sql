with subjects as (
    select * from {{ ref('int_subjects__outcomes') }}
),

means as (
    {{ means(ref('int_measures__by_task')) }}
),

sizes as (
    select
        run,
        count(*) as subjects,
        count(*) filter (where is_unfinished) as unfinished
    from subjects
    group by run
),

unfinished as (
    select
        measures.run,
        measures.name,
        count(*) as scored
    from {{ ref('int_measures') }} as measures
    inner join subjects on measures.subject_id = subjects.subject_id
    where subjects.is_unfinished
    group by measures.run, measures.name
)

select
    means.*,
    sizes.subjects - means.n as missing,
    sizes.unfinished - coalesce(unfinished.scored, 0) as missing_unfinished
from means
inner join sizes on means.run = sizes.run
left join unfinished on means.run = unfinished.run and means.name = unfinished.name
