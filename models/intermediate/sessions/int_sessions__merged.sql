{% set first_known = [
    'project', 'model', 'dataset', 'task_id', 'trial', 'question', 'predicted_answer', 'verdict',
    'verdict_basis', 'score', 'report_count', 'min_reports', 'expected_steps'
] %}

with parts as (
    select
        *,
        row_number() over (partition by session_id order by path, line nulls last) as part
    from {{ ref('stg_raw__sessions') }}
),

spans as (
    select * from {{ ref('int_spans__arranged') }}
),

merged as (
    select
        session_id,
        min(session_key) as session_key,
        min(session) as session,
        min(path) as path,
        min(case when part = 1 then line end) as line,
        min_by(run_name, part) as run_name,
        min_by(run_source, part) as run_source,
        min_by(is_pooled, part) as is_pooled,
        {%- for column in first_known %}
            min_by({{ column }}, part) filter (where {{ column }} is not null) as {{ column }},
        {%- endfor %}
        min(started_at) as logged_start,
        bool_or(has_retry_marks) as has_retry_marks
    from parts
    group by session_id
),

llm_usage as (
    select
        session_id,
        llm_model,
        row_number() over (
            partition by session_id
            order by count(*) desc, sum(tokens) desc nulls last, llm_model asc
        ) as usage_rank
    from spans
    where kind = 'LLM' and llm_model is not null
    group by session_id, llm_model
),

starts as (
    select
        session_id,
        min(started_at) as started_at
    from spans
    where started_at is not null
    group by session_id
)

select
    merged.*,
    coalesce(merged.model, llm_usage.llm_model) as main_model,
    coalesce(starts.started_at, merged.logged_start) as started_at
from merged
left join llm_usage on merged.session_id = llm_usage.session_id and llm_usage.usage_rank = 1
left join starts on merged.session_id = starts.session_id
