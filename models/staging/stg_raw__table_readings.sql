select
    path,
    columns as column_roles,
    run_source,
    may_be_run,
    may_be_scores,
    needs_truth
from {{ source('raw', 'table_readings') }}
