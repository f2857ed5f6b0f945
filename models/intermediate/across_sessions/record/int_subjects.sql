-- What scores and attributes belong to: every session, and every answer that counts. An answer and
-- its session are one subject where they stand in one run.

with sessions as (
    select * from {{ ref('int_sessions__in_runs') }}
),

runs as (
    select distinct
        run,
        project,
        model
    from {{ ref('int_runs__named') }}
),

answers as (
    select
        runs.*,
        answers.answer_id,
        answers.session_id,
        answers.benchmark,
        answers.task_id,
        attempts.trial,
        row_number() over (partition by answers.run, answers.session_id order by answers.answer_id)
            as answer_number
    from {{ ref('int_answers__with_truth') }} as answers
    inner join {{ ref('int_answers__attempts') }} as attempts
        on answers.answer_id = attempts.answer_id
    inner join runs on answers.run = runs.run
    where attempts.is_counted and attempts.is_listed
),

joined as (
    select
        answers.answer_id,
        answers.session_id,
        answers.benchmark
    from answers
    inner join sessions on answers.session_id = sessions.session_id and answers.run = sessions.run
    where answers.answer_number = 1
)

select
    sessions.session_id as subject_id,
    sessions.run,
    sessions.project,
    sessions.model,
    sessions.session_id,
    joined.answer_id,
    coalesce(joined.benchmark, sessions.benchmark) as benchmark,
    sessions.task_id,
    sessions.trial
from sessions
left join joined on sessions.session_id = joined.session_id
union all
select
    answer_id as subject_id,
    run,
    project,
    model,
    session_id,
    answer_id,
    benchmark,
    task_id,
    trial
from answers
where not exists (
    select 1 from joined
    where joined.answer_id = answers.answer_id
)
