-- What each session says of its run. Where its files differ, the first that says anything holds.

with parts as (
    select
        *,
        row_number() over (partition by session_id order by path, line nulls last, part_id) as part
    from {{ ref('int_sessions__labelled_parts') }}
),

labels as (
    select
        session_id,
        min_by(run_name, part) as run_name,
        min_by(run_source, part) as run_source,
        min_by(is_pooled, part) as is_pooled,
        min_by(project, part) filter (where project is not null) as project,
        min_by(model, part) filter (where model is not null) as model,
        max(split_value) as split_value
    from parts
    group by session_id
)

select
    labels.session_id,
    labels.run_name,
    labels.run_source,
    labels.is_pooled,
    labels.project,
    labels.split_value,
    coalesce(labels.model, sessions.main_llm) as main_model,
    sessions.path,
    sessions.task_id,
    sessions.is_report,
    sessions.verdict
from labels
inner join {{ ref('int_sessions__merged') }} as sessions on labels.session_id = sessions.session_id
