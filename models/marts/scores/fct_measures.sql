select
    subjects.run,
    subjects.project,
    subjects.model,
    subjects.benchmark,
    subjects.subject_id,
    subjects.session_id,
    subjects.task_id,
    subjects.trial,
    measures.name,
    measures.value,
    measures.is_measure
from {{ ref('int_measures') }} as measures
inner join {{ ref('int_subjects') }} as subjects on measures.subject_id = subjects.subject_id
