-- Every task, from a truth file, from answers that carry a truth, or from a log.

with truth as (
    select * from {{ ref('int_tasks__truth') }}
),

from_answers as (
    select
        dataset,
        task_id,
        min(question) as question,
        min(level) as level,
        min(actual_answer) as actual_answer,
        min(path) as path,
        bool_and(truth_dataset is null) as is_required
    from {{ ref('int_answers__with_truth') }}
    where actual_answer is not null and file_truth is null
    group by dataset, task_id
),

from_logs as (
    select
        dataset,
        task_id,
        question,
        path
    from {{ ref('stg_raw__tasks') }}
    where not is_truth
    union all
    select
        dataset,
        task_id,
        cast(null as string) as question,
        path
    from {{ ref('int_sessions') }}
    where task_id is not null
    union all
    select
        dataset,
        task_id,
        question,
        path
    from {{ ref('int_answers') }}
    where correct_by in ('score', 'own_verdict')
),

logged as (
    select
        dataset,
        task_id,
        min_by(question, path) filter (where question is not null) as question,
        min(path) as path
    from from_logs
    group by dataset, task_id
),

tasks as (
    select
        dataset,
        task_id,
        coalesce(truth.question, from_answers.question, logged.question) as question,
        coalesce(truth.level, from_answers.level) as level,
        coalesce(truth.actual_answer, from_answers.actual_answer) as actual_answer,
        truth.file_name,
        coalesce(truth.tools, {{ text_array([]) }}) as tools,
        truth.actual_answer is not null or coalesce(from_answers.is_required, false) as is_required,
        coalesce(truth.path, from_answers.path, logged.path) as path
    from truth
    full outer join from_answers using (dataset, task_id)
    full outer join logged using (dataset, task_id)
)

select tasks.*
from tasks
left join {{ ref('stg_raw__dataset_rules') }} as rules on tasks.dataset = rules.dataset
where {{ is_listed('tasks.task_id', 'rules.tasks') }}
