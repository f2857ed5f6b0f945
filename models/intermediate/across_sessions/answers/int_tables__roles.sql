-- What the tables are that only the rest of the workspace can explain. A table of marks holds the
-- scores of other files if those have its tasks, and bare replies are a run if a truth bears them
-- out. `table_role` is NULL for a table that is neither.

with readings as (
    select * from {{ ref('stg_raw__table_readings') }}
    where may_be_scores or needs_truth
),

other_tasks as (
    select lower(task_id) as task_id from {{ ref('stg_raw__answers') }}
    where
        path not in (
            select readings.path from readings
            where readings.may_be_scores
        )
    union all
    select lower(task_id) as task_id from {{ ref('stg_raw__sessions') }}
    union all
    select lower(task_id) as task_id from {{ ref('stg_raw__tasks') }}
    where not is_truth
),

scoring_others as (
    select distinct readings.run_source
    from readings
    inner join {{ ref('stg_raw__judgements') }} as judgements on readings.path = judgements.path
    where lower(judgements.task_id) in (select other_tasks.task_id from other_tasks)
),

right_answers as (
    select distinct
        lower(task_id) as task_id,
        question,
        lower(trim(written_answer)) as answer
    from {{ ref('stg_raw__tasks') }}
    where is_truth
),

-- Answers may be long, and only those of these tables need reading.
replies as (
    select distinct
        readings.run_source,
        lower(answers.task_id) as task_id,
        answers.question,
        lower(trim(answers.predicted_answer)) as answer
    from readings
    inner join {{ ref('stg_raw__answers') }} as answers on readings.path = answers.path
),

borne_out as (
    select distinct replies.run_source
    from replies
    inner join right_answers on replies.answer = right_answers.answer
    where replies.task_id = right_answers.task_id or replies.question = right_answers.question
)

select
    readings.path,
    case
        when readings.may_be_scores and scoring_others.run_source is not null then 'scores'
        when readings.may_be_run and (not readings.needs_truth or borne_out.run_source is not null)
            then 'answers'
    end as table_role
from readings
left join scoring_others on readings.run_source = scoring_others.run_source
left join borne_out on readings.run_source = borne_out.run_source
