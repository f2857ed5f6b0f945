-- The score that is each benchmark's verdict, where the settings name one.

with rules as (
    select * from {{ ref('stg_raw__verdict_rules') }}
),

scored as (
    select distinct
        subjects.benchmark,
        scores.name
    from {{ ref('int_scores') }} as scores
    inner join rules on scores.name = rules.score and rules.dataset is null
    inner join {{ ref('int_subjects') }} as subjects on scores.subject_id = subjects.subject_id
)

select
    dataset as benchmark,
    score,
    lowest,
    highest,
    labels
from rules
where dataset is not null
union all
select
    scored.benchmark,
    rules.score,
    rules.lowest,
    rules.highest,
    rules.labels
from scored
inner join rules on rules.dataset is null
where not exists (
    select 1 from rules as own
    where own.dataset = scored.benchmark
)
