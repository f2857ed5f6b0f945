select
    dataset,
    score,
    lowest,
    highest,
    labels
from {{ source('raw', 'verdict_rules') }}
