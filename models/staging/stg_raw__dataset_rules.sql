select
    dataset,
    correct_by,
    tasks
from {{ source('raw', 'dataset_rules') }}
