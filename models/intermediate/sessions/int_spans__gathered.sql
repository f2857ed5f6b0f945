-- Ingest arranges each file's spans. Traces that are split over files, or that repeat spans, are
-- gathered and arranged again here.

with scattered as (
    select session_id
    from {{ ref('stg_raw__sessions') }}
    group by session_id
    having count(*) > 1 or not bool_and(is_arranged)
),

-- An export taken while a span was running has a less complete copy than a later one.
copies as (
    select
        spans.*,
        row_number() over (
            partition by spans.session_id, spans.span_id
            order by spans.ended_at is null, spans.total_tokens is null, spans.path, spans.row_index
        ) as copy_number
    from {{ ref('stg_raw__spans') }} as spans
    inner join scattered on spans.session_id = scattered.session_id
),

spans as (
    select
        *,
        row_number() over (partition by session_id order by started_at nulls last, path, row_index)
            as arrival
    from copies
    where copy_number = 1
),

trees as (
    select
        session_id,
        arrange_spans({{ collect_rows(
            ['span_id', 'parent_span_id', 'arrival', 'kind', 'name', 'is_flagged']
        ) }}) as places
    from spans
    group by session_id
),

places as (
    select
        session_id,
        {{ each('places') }} as place
    from trees
)

select
    spans.session_id,
    places.place.position,
    places.place.last_position,
    places.place.depth,
    places.place.agent,
    places.place.location,
    {{ span_facts('spans') }}
from spans
inner join places
    on spans.session_id = places.session_id and spans.span_id = places.place.span_id
