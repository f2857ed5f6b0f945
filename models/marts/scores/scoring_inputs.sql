select
    subjects.run,
    subjects.project,
    subjects.model,
    subjects.benchmark,
    subjects.subject_id,
    subjects.session_id,
    subjects.task_id,
    subjects.trial,
    coalesce(answers.question, sessions.question) as question,
    coalesce(answers.predicted_answer, sessions.predicted_answer) as predicted_answer,
    answers.actual_answer,
    scores.exact_match,
    scores.similarity_score,
    scores.contains_answer,
    scores.gaia_correct,
    sessions.verdict as logged_verdict
from {{ ref('int_subjects') }} as subjects
left join {{ ref('int_answers__with_truth') }} as answers on subjects.answer_id = answers.answer_id
left join {{ ref('int_answers__scored') }} as scores on subjects.answer_id = scores.answer_id
left join {{ ref('int_sessions__named') }} as sessions on subjects.session_id = sessions.session_id
