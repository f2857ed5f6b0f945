with tasks as (
    select * from {{ ref('int_runs__tasks') }}
),

answers as (
    select
        answers.run,
        answers.task_id,
        answers.exact_match,
        answers.is_correct,
        tasks.level
    from {{ ref('fct_answers') }} as answers
    inner join tasks on answers.run = tasks.run and answers.task_id = tasks.task_id
    where answers.is_counted
)

{{ accuracy_by('level', 'answers', 'tasks') }}
