-- The spans that can stand in a path. A session's reference decides which of them do.

{{ config(materialized='view') }}

select
    session_id,
    position,
    span_id,
    kind,
    kind || ': ' || name as step,
    arguments,
    is_superseded
from {{ ref('int_spans') }}
where not repeats_parent
