-- The task that an answer would mean in each truth file that has it. Its id finds the task, or
-- failing that, its question.

{#- A dataframe with a gap among its ids writes 17 as 17.0. #}
{% set plain_id = replace_matches('lower(task_id)', '^(-?[0-9]+)\\.0$', '\\1') %}

with answers as (
    select
        answer_id,
        run,
        task_id,
        coalesce('id:' || {{ plain_id }}, 'question:' || {{ collapse_spaces('question') }})
            as lookup
    from {{ ref('int_answers__collected') }}
    union all
    select
        answer_id,
        run,
        task_id,
        'question:' || {{ collapse_spaces('question') }} as lookup
    from {{ ref('int_answers__collected') }}
    where task_id is not null and question is not null
),

tasks as (
    select * from {{ ref('int_tasks__truth') }}
),

lookups as (
    select
        *,
        'id:' || {{ plain_id }} as lookup
    from tasks
    union all
    select
        *,
        'question:' || {{ collapse_spaces('question') }} as lookup
    from tasks
    where question is not null
),

matches as (
    select
        answers.answer_id,
        answers.run,
        lookups.dataset,
        lookups.task_id,
        lookups.actual_answer,
        answers.task_id = lookups.task_id as is_same_id,
        answers.lookup = min(answers.lookup) over (partition by answers.answer_id, lookups.dataset)
            as is_surest_lookup,
        count(*) over (partition by answers.answer_id, lookups.dataset, answers.lookup) as rivals
    from answers
    inner join lookups on answers.lookup = lookups.lookup
)

-- A question that two tasks share, or an id that fits two only by its spelling, picks neither.
select
    answer_id,
    run,
    dataset,
    task_id,
    actual_answer
from matches
where is_surest_lookup and (is_same_id or rivals = 1)
