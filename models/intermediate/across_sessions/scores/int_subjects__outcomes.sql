-- Whether each subject succeeded: by its answer in a run whose answers are scored, as runs are
-- ranked, and else by its session.

select
    subjects.*,
    subjects.benchmark || '|' || subjects.task_id as task,
    case
        when count(answers.is_correct) over (partition by subjects.run) > 0 then answers.is_correct
        when subjects.subject_id = subjects.session_id then sessions.counted_success
    end as is_success,
    coalesce({{ is_unfinished('sessions.end_reason') }}, false) as is_unfinished
from {{ ref('int_subjects') }} as subjects
left join {{ ref('int_answers') }} as answers on subjects.answer_id = answers.answer_id
left join {{ ref('int_sessions') }} as sessions on subjects.session_id = sessions.session_id
