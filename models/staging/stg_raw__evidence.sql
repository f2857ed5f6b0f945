select
    session_id,
    flag,
    evidence
from {{ source('raw', 'evidence') }}
