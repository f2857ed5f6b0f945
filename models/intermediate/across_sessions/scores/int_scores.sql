-- Every score that can decide a verdict, with its subject.

with subjects as (
    select * from {{ ref('int_subjects') }}
),

logged as (
    select
        coalesce(answered.subject_id, placed.session_id) as subject_id,
        placed.name,
        placed.value,
        placed.label,
        placed.explanation,
        placed.criterion,
        placed.source,
        placed.span_id,
        placed.scored_at,
        placed.path,
        placed.row_index
    from {{ ref('int_scores__placed') }} as placed
    left join subjects as answered on placed.answer_id = answered.answer_id
)

select * from logged
where subject_id in (select subjects.subject_id from subjects)
union all
-- A reward or an attribute that gave a verdict is a score too, where no reader listed it as one.
select
    sessions.session_id as subject_id,
    sessions.score_name as name,
    sessions.score as value,
    null as label,
    null as explanation,
    null as criterion,
    sessions.verdict_basis as source,
    null as span_id,
    null as scored_at,
    sessions.path,
    -1 as row_index
from {{ ref('int_sessions__in_runs') }} as sessions
where
    sessions.score is not null
    and sessions.score_name is not null
    and not exists (
        select 1 from logged
        where logged.subject_id = sessions.session_id and logged.name = sessions.score_name
    )
union all
{{ judgements_as_scores(ref('int_judgements')) }}
