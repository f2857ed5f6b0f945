with tasks as (
    select
        run,
        task_id,
        {{ each('tools') }} as tool
    from {{ ref('int_runs__tasks') }}
),

answers as (
    select
        answers.run,
        answers.task_id,
        answers.exact_match,
        answers.is_correct,
        tasks.tool
    from {{ ref('fct_answers') }} as answers
    inner join tasks on answers.run = tasks.run and answers.task_id = tasks.task_id
    where answers.is_counted
)

{{ accuracy_by('tool', 'answers', 'tasks') }}
