select
    subjects.run,
    subjects.project,
    subjects.model,
    subjects.subject_id,
    subjects.session_id,
    subjects.task_id,
    subjects.trial,
    row_number() over (partition by subjects.subject_id order by scores.path, scores.row_index)
        as score_number,
    scores.name,
    scores.value,
    scores.label,
    scores.explanation,
    scores.criterion,
    scores.source,
    scores.span_id
from {{ ref('int_scores__all') }} as scores
inner join {{ ref('int_subjects') }} as subjects on scores.subject_id = subjects.subject_id
