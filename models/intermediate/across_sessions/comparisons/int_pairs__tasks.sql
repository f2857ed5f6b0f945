{{ config(materialized='view') }}

with outcomes as (
    select * from {{ ref('int_outcomes') }}
)

select
    pairs.run_a,
    pairs.run_b,
    a.dataset,
    a.task_id,
    a.trials as trials_a,
    b.trials as trials_b,
    a.successes as successes_a,
    b.successes as successes_b,
    a.task_mean as mean_a,
    b.task_mean as mean_b,
    true as is_rate,
    coalesce(a.goal != b.goal or a.question_digest != b.question_digest, false) as differs,
    a.is_doubtful or b.is_doubtful as is_doubtful
from {{ ref('int_pairs') }} as pairs
inner join outcomes as a
    on pairs.run_a = a.run and pairs.basis = a.basis and pairs.family = a.dataset
inner join outcomes as b
    on
        pairs.run_b = b.run
        and a.basis = b.basis
        and a.dataset = b.dataset
        and a.task_id = b.task_id
