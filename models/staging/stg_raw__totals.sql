select
    path,
    session_id,
    measure,
    stated,
    tolerance,
    reason,
    run_source,
    is_partial
from {{ source('raw', 'totals') }}
