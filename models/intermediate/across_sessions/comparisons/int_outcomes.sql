-- How each run did on each task. Where crashes that name no task are enough to explain every task
-- that a run lacks, it failed those tasks.

with trials as (
    select
        answers.run,
        'answers' as basis,
        answers.dataset,
        answers.task_id,
        answers.is_correct as is_solved,
        false as is_borrowed,
        md5({{ collapse_spaces('answers.question') }}) as question_digest,
        md5(answers.actual_answer) as goal_digest,
        false as is_doubtful,
        faults.answer_id is null as is_fair
    from {{ ref('int_answers') }} as answers
    left join {{ ref('int_answers__faults') }} as faults on answers.answer_id = faults.answer_id
    where answers.is_counted and answers.is_correct is not null
    union all
    select
        sessions.run,
        'sessions' as basis,
        sessions.dataset,
        sessions.task_id,
        sessions.counted_success as is_solved,
        coalesce(sessions.success_basis = 'answer', false) as is_borrowed,
        logged.question_digest,
        logged.goal_digest,
        logged.has_doubtful_task as is_doubtful,
        sessions.unfair_flag is null as is_fair
    from {{ ref('int_sessions') }} as sessions
    inner join {{ ref('int_sessions__merged') }} as logged
        on sessions.session_id = logged.session_id
    where sessions.task_id is not null and sessions.counted_success is not null
),

-- How each run did on each task that it names, judged by its answers and by its sessions.
logged as (
    select
        run,
        basis,
        basis = min(basis) over (partition by run) as is_main_basis,
        dataset,
        task_id,
        count(*) as trials,
        count(*) filter (where is_solved) as successes,
        avg(cast(is_solved as int)) as task_mean,
        bool_and(is_borrowed) as is_borrowed,
        min(question_digest) as question_digest,
        min(goal_digest) as goal_digest,
        bool_or(is_doubtful) as is_doubtful,
        count(*) filter (where is_fair) as fair_trials,
        count(*) filter (where is_fair and is_solved) as fair_successes
    from trials
    group by run, basis, dataset, task_id
),

-- Sessions that failed before they named their task, as when only the lost root span held it.
unplaced as (
    select
        run,
        count(*) as crashes
    from {{ ref('int_sessions') }}
    where task_id is null and is_success is null and not counted_success
    group by run
),

crashed_runs as (
    select distinct
        logged.run,
        logged.basis,
        logged.is_main_basis,
        logged.dataset,
        unplaced.crashes
    from logged
    inner join unplaced on logged.run = unplaced.run
),

known_tasks as (
    select distinct
        basis,
        dataset,
        task_id
    from logged
),

tried_tasks as (
    select
        run,
        task_id
    from logged
    union
    select
        run,
        task_id
    from {{ ref('int_sessions') }}
),

missing as (
    select
        crashed_runs.*,
        known_tasks.task_id,
        count(*) over (partition by crashed_runs.run, crashed_runs.basis) as missing_tasks
    from crashed_runs
    inner join known_tasks
        on crashed_runs.basis = known_tasks.basis and crashed_runs.dataset = known_tasks.dataset
    left join tried_tasks
        on crashed_runs.run = tried_tasks.run and known_tasks.task_id = tried_tasks.task_id
    where tried_tasks.run is null
),

outcomes as (
    select * from logged
    union all
    select
        run,
        basis,
        is_main_basis,
        dataset,
        task_id,
        1 as trials,
        0 as successes,
        0 as task_mean,
        false as is_borrowed,
        cast(null as string) as question_digest,
        cast(null as string) as goal_digest,
        false as is_doubtful,
        1 as fair_trials,
        0 as fair_successes
    from missing
    where missing_tasks <= crashes
),

-- One model may be reached through several providers, whose names stand before a slash.
users as (
    select
        subjects.run,
        {{ distinct_values(first_match('attributes.value', '[^/]*$')) }} as user_model
    from {{ ref('int_attributes') }} as attributes
    inner join {{ ref('int_subjects') }} as subjects on attributes.subject_id = subjects.subject_id
    where attributes.name = 'user_model'
    group by subjects.run
)

select
    outcomes.*,
    users.user_model,
    coalesce(unplaced.crashes, 0) as unplaced_crashes
from outcomes
left join users on outcomes.run = users.run
left join unplaced on outcomes.run = unplaced.run
