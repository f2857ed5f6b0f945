with spans as (
    select * from {{ ref('stg_raw__spans') }}
),

settings as (
    select * from {{ source('raw', 'settings') }}
),

-- An export taken while a span was running has a less complete copy than a later one.
copies as (
    select
        *,
        row_number() over (
            partition by session_id, span_id
            order by ended_at is null, total_tokens is null, path, row_index
        ) as copy_number
    from spans
)

select
    copies.*,
    coalesce(
        copies.duration_ms,
        ({{ microseconds('copies.ended_at') }} - {{ microseconds('copies.started_at') }}) / 1000
    ) as measured_ms,
    -- CrewAI reports a failed tool call as a span of this name, with no error status.
    (copies.is_flagged or copies.name = 'Tool Usage Error')
    and not coalesce(array_contains(settings.control_flow_errors, copies.error_type), false)
        as is_error,
    row_number() over (
        partition by copies.session_id
        order by copies.started_at nulls last, copies.path, copies.row_index
    ) as arrival
from copies
cross join settings
where copies.copy_number = 1
