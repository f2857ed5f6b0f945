-- Every way in which a file of scores may name a subject. A lower rank is a surer way.

{{ config(materialized='tracemart_view') }}

with subjects as (
    select * from {{ ref('int_subjects') }}
),

keys as (
    select
        parts.session_id as subject_id,
        parts.session_key as key,
        1 as key_rank
    from {{ ref('int_sessions__parts') }} as parts
    union
    select
        subjects.subject_id,
        answers.trace_key as key,
        1 as key_rank
    from subjects
    inner join {{ ref('stg_raw__answers') }} as answers on subjects.answer_id = answers.answer_id
    union
    select
        subject_id,
        'session:' || subject_id as key,
        2 as key_rank
    from subjects
    union
    select
        session_id as subject_id,
        'session:' || session as key,
        2 as key_rank
    from {{ ref('int_sessions__in_runs') }}
    union
    select
        subject_id,
        'task:' || lower(task_id) as key,
        3 as key_rank
    from subjects
)

select
    keys.*,
    subjects.run,
    subjects.model,
    subjects.trial,
    attempts.attempt
from keys
inner join subjects on keys.subject_id = subjects.subject_id
left join {{ ref('int_answers__attempts') }} as attempts
    on subjects.answer_id = attempts.answer_id and attempts.attempt_count > 1
