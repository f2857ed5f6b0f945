with spans as (
    select * from {{ ref('int_spans__deduplicated') }}
),

trees as (
    select
        session_id,
        arrange_spans({{ collect_rows(
            ['span_id', 'parent_span_id', 'arrival', 'kind', 'name', 'is_error']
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
    spans.span_id,
    places.place.parent_span_id,
    places.place.position,
    places.place.last_position,
    places.place.depth,
    places.place.agent,
    places.place.location,
    spans.kind,
    spans.name,
    spans.raw_name,
    spans.started_at,
    spans.ended_at,
    spans.measured_ms as duration_ms,
    {{ microseconds('spans.started_at') }} as started_us,
    {{ microseconds('spans.started_at') }}
    + cast(greatest(coalesce(spans.measured_ms, 0), 0) * 1000 as bigint) as ended_us,
    spans.turn,
    spans.is_error,
    spans.error_type,
    spans.error_message,
    spans.is_marked_retry,
    spans.marked_attempt,
    spans.llm_model,
    spans.input_tokens,
    spans.output_tokens,
    coalesce(
        nullif(spans.total_tokens, 0),
        spans.input_tokens + spans.output_tokens,
        spans.input_tokens,
        spans.output_tokens
    ) as total_tokens,
    spans.cost_usd,
    spans.arguments,
    spans.annotations,
    spans.path,
    spans.line
from spans
inner join places
    on spans.session_id = places.session_id and spans.span_id = places.place.span_id
