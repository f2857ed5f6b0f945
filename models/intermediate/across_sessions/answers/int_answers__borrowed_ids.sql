-- Where no truth file names the tasks, a run without ids takes those that other runs give the same
-- questions, so that the runs can be compared.

with answers as (
    select * from {{ ref('int_answers__collected') }}
    where
        question is not null
        and run not in (select files.run from {{ ref('int_runs__truth_files') }} as files)
),

runs_without_ids as (
    select run from answers
    group by run
    having count(task_id) = 0
),

asked as (
    select
        answer_id,
        run,
        task_id,
        question_number,
        md5({{ collapse_spaces('question') }}) as question_digest
    from answers
    where exists (select 1 from runs_without_ids)
),

questions as (
    select
        run,
        question_digest,
        coalesce(max(question_number), 1) = 1 as is_one_task,
        count(*) over (partition by run) as questions
    from asked
    where run in (select runs_without_ids.run from runs_without_ids)
    group by run, question_digest
),

ids as (
    select
        question_digest,
        min(task_id) as task_id
    from asked
    group by question_digest
    having min(task_id) = max(task_id)
),

-- Two benchmarks may both number their tasks from 1, and two questions must never get one id.
matches as (
    select
        questions.run,
        ids.task_id,
        min(questions.question_digest) as question_digest,
        count(*) over (partition by questions.run) * 2 > min(questions.questions) as covers_most
    from questions
    inner join ids on questions.question_digest = ids.question_digest
    where questions.is_one_task
    group by questions.run, ids.task_id
    having count(*) = 1
)

select
    asked.answer_id,
    matches.task_id
from asked
inner join matches on asked.run = matches.run and asked.question_digest = matches.question_digest
where matches.covers_most
