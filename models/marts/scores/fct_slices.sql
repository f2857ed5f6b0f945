select
    subjects.run,
    subjects.project,
    subjects.model,
    subjects.benchmark,
    subjects.subject_id,
    subjects.session_id,
    subjects.task_id,
    subjects.trial,
    slices.attribute,
    slices.value,
    subjects.is_success
from {{ ref('int_slices') }} as slices
inner join {{ ref('int_subjects__outcomes') }} as subjects
    on slices.subject_id = subjects.subject_id
