select
    path,
    session_id,
    measure,
    stated,
    tolerance,
    reason,
    run_source,
    is_partial,
    part,
    score_name
from {{ source('raw', 'totals') }}
