-- Each score once, with its session. Phoenix's annotations name only a span.

with scores as (
    select * from {{ ref('stg_raw__scores') }}
),

sessions as (
    select distinct
        coalesce(reports.session_id, parts.session_id) as session_id,
        parts.part_id
    from {{ ref('int_sessions__parts') }} as parts
    left join {{ ref('int_sessions__reports') }} as reports on parts.session_id = reports.report_id
),

span_sessions as (
    select
        span_id,
        min(session_id) as session_id
    from {{ ref('int_spans') }}
    where
        span_id in (
            select scores.span_id from scores
            where scores.session_id is null
        )
    group by span_id
    having count(*) = 1
),

placed as (
    select
        scores.answer_id,
        coalesce(sessions.session_id, span_sessions.session_id) as session_id,
        scores.span_id,
        scores.score_id,
        scores.name,
        scores.value,
        scores.label,
        scores.explanation,
        scores.criterion,
        scores.source,
        scores.scored_at,
        scores.path,
        scores.line,
        scores.row_index
    from scores
    left join sessions on scores.session_id = sessions.part_id
    left join span_sessions on scores.session_id is null and scores.span_id = span_sessions.span_id
),

-- Exports overlap. A score with an id is its latest copy; for others, the first file to give a
-- span or a session scores of that name holds.
copies as (
    select
        *,
        row_number() over (
            partition by session_id, source, score_id, name
            order by scored_at desc nulls last, path asc, row_index asc
        ) as copy_number,
        min(path) over (partition by answer_id, session_id, span_id, source, name) as first_path
    from placed
)

select * from copies
where case when score_id is null then path = first_path else copy_number = 1 end
