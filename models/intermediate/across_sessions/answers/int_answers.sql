-- Every answer with its scores, its trial and attempt, and whether it counts. It is a view, so
-- that long answers are not stored once more.

{{ config(materialized='tracemart_view') }}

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
)

select
    answers.answer_id,
    answers.run,
    runs.project,
    runs.model,
    coalesce(answers.dataset, verdicts.dataset) as dataset,
    answers.task_id,
    attempts.trial,
    attempts.attempt,
    attempts.is_counted,
    answers.session_id,
    answers.level,
    answers.question,
    answers.predicted_answer,
    answers.actual_answer,
    scores.normalized_answer,
    scores.normalized_truth,
    scores.exact_match,
    scores.similarity_score,
    scores.contains_answer,
    scores.gaia_correct,
    case when verdicts.answer_id is null then scores.is_correct else verdicts.is_correct end
        as is_correct,
    coalesce(verdicts.correct_by, scores.correct_by) as correct_by,
    case
        when verdicts.answer_id is null then answers.unscored_reason else verdicts.unscored_reason
    end as unscored_reason,
    case
        when verdicts.answer_id is null then diagnoses.miss_reason
        when not verdicts.is_correct then coalesce(diagnoses.miss_reason, verdicts.miss_reason)
    end as miss_reason,
    diagnoses.suspect_pass,
    scores.gives_up,
    answers.trace_id,
    answers.started_at,
    answers.path,
    answers.line,
    written.duration_ms,
    written.input_tokens,
    written.output_tokens,
    written.total_tokens,
    written.cost_usd
from answers
inner join {{ ref('int_answers__attempts') }} as attempts on answers.answer_id = attempts.answer_id
inner join runs on answers.run = runs.run
inner join scores on answers.answer_id = scores.answer_id
left join diagnoses on answers.answer_id = diagnoses.answer_id
left join {{ ref('int_answers__verdicts') }} as verdicts on answers.answer_id = verdicts.answer_id
left join {{ ref('stg_raw__answers') }} as written on answers.answer_id = written.answer_id
where attempts.is_listed
