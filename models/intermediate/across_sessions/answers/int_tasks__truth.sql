with tasks as (
    select * from {{ ref('stg_raw__tasks') }}
    where is_truth
),

files as (
    select distinct path from tasks
)

select
    -- metadata.jsonl and metadata.csv side by side keep their extensions. So does
    -- metadata.csv.xlsx, whose short name would be that of the second.
    case
        when files.path is null and min(tasks.path) over rivals = max(tasks.path) over rivals
            then tasks.dataset
        else tasks.path
    end as dataset,
    tasks.task_id,
    tasks.question,
    tasks.level,
    {{ usable_truth('tasks.written_answer') }} as actual_answer,
    tasks.file_name,
    tasks.tools,
    tasks.is_declared,
    tasks.path,
    tasks.line
from tasks
left join files on tasks.dataset = files.path
window rivals as (partition by tasks.dataset)
