select
    -- metadata.jsonl and metadata.parquet side by side keep their extensions.
    case
        when min(path) over (partition by dataset) = max(path) over (partition by dataset)
            then dataset
        else path
    end as dataset,
    task_id,
    question,
    level,
    {{ usable_truth('written_answer') }} as actual_answer,
    file_name,
    tools,
    is_declared,
    path,
    line
from {{ ref('stg_raw__tasks') }}
where is_truth
