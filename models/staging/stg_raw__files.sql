select
    path,
    stamp,
    format,
    folders
from {{ source('raw', 'files') }}
