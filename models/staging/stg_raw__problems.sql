select
    path,
    line,
    severity,
    message
from {{ source('raw', 'problems') }}
