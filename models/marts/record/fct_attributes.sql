select
    subjects.run,
    subjects.project,
    subjects.model,
    subjects.subject_id,
    subjects.session_id,
    subjects.task_id,
    subjects.trial,
    attributes.name,
    attributes.value
from {{ ref('int_attributes') }} as attributes
inner join {{ ref('int_subjects') }} as subjects on attributes.subject_id = subjects.subject_id
