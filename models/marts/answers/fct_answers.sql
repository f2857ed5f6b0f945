with answers as (
    select * from {{ ref('int_answers__with_truth') }}
),

scores as (
    select * from {{ ref('int_answers__scored') }}
),

diagnoses as (
    select * from {{ ref('int_answers__diagnosed') }}
),

runs as (
    select distinct
        run,
        project,
        model
    from {{ ref('int_runs__named') }}
),

settings as (
    select * from {{ source('raw', 'settings') }}
),

-- Pooled files, and traces, repeat a task without numbering the repeats apart.
repeats as (
    select
        *,
        dense_rank() over (
            partition by run, task_id order by trial nulls last, repetition nulls last
        ) as repeat_number,
        min(repetition) over same_trial != max(repetition) over same_trial as shares_trial
    from answers
    window same_trial as (partition by run, task_id, trial)
),

trials as (
    select
        *,
        case
            when bool_or(shares_trial) over (partition by run, task_id) then repeat_number
            else coalesce(trial, 1)
        end as trial_number
    from repeats
),

attempts as (
    select
        *,
        row_number() over (partition by run, task_id, trial_number order by path, row_index)
            as attempt,
        count(*) over (partition by run, task_id, trial_number) as attempt_count
    from trials
)

select
    attempts.run,
    runs.project,
    runs.model,
    attempts.dataset,
    attempts.task_id,
    attempts.trial_number as trial,
    attempts.attempt,
    attempts.attempt
    = case when settings.counted_attempt = 'first' then 1 else attempts.attempt_count end
        as is_counted,
    attempts.session_id,
    attempts.level,
    attempts.question,
    attempts.predicted_answer,
    attempts.actual_answer,
    scores.normalized_answer,
    scores.normalized_truth,
    scores.exact_match,
    scores.similarity_score,
    scores.contains_answer,
    scores.gaia_correct,
    scores.is_correct,
    scores.correct_by,
    attempts.unscored_reason,
    diagnoses.miss_reason,
    diagnoses.suspect_pass,
    attempts.trace_id,
    attempts.started_at,
    attempts.path,
    attempts.line
from attempts
inner join runs on attempts.run = runs.run
inner join scores on attempts.answer_id = scores.answer_id
left join diagnoses on attempts.answer_id = diagnoses.answer_id
cross join settings
