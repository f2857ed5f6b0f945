-- What a span inherits from its ancestors or its descendants. Most spans inherit nothing, and have
-- no row here.

with spans as (
    select
        spans.session_id,
        spans.position,
        spans.last_position,
        spans.is_error,
        retries.is_retry,
        retries.was_retried
    from {{ changed(ref('int_spans__arranged')) }} as spans
    left join {{ ref('int_spans__retries') }} as retries
        on spans.session_id = retries.session_id and spans.span_id = retries.span_id
),

nested_sessions as (
    select distinct session_id
    from spans
    where last_position > position and (is_error or is_retry or was_retried)
),

related as (
    select
        session_id,
        position,
        is_error and {{ has_descendant('is_error') }} as has_erring_descendant,
        {{ has_ancestor('is_retry') }} as is_below_retry,
        {{ has_ancestor('was_retried') }} as is_below_retried
    from spans
    where session_id in (select nested_sessions.session_id from nested_sessions)
)

select * from related
where has_erring_descendant or is_below_retry or is_below_retried
