select
    name,
    better,
    scale_min,
    scale_max
from {{ source('raw', 'score_scales') }}
