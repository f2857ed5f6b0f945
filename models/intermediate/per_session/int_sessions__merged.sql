-- One row for each session, whose parts may stand in several files.

{% set first_known = [
    'dataset', 'task_id', 'trial', 'question', 'verdict', 'verdict_basis', 'score', 'score_name',
    'report_count', 'min_reports', 'expected_steps', 'expected_actions', 'question_digest',
    'goal_digest'
] %}
{% set outcomes = [
    'predicted_answer', 'gives_up', 'stated_end_reason', 'stated_end_detail', 'stated_end_error'
] %}

-- A conversation's turns come latest first, since its last turn has its outcome. A summary comes
-- before a report, which may be left from an earlier grading.
with parts as (
    select
        *,
        row_number() over turns as part,
        min(path) over (partition by session_id) as first_path,
        first_value(part_id) over turns = part_id as is_last_turn
    from {{ changed(ref('int_sessions__parts')) }}
    window turns as (
        partition by session_id
        order by
            case when conversation_id is not null then started_at end desc nulls last,
            case when conversation_id is not null then path end desc nulls last,
            case when conversation_id is not null then line end desc nulls last,
            summary_kind is null asc, path asc, line asc nulls last
    )
),

spans as (
    select * from {{ changed(ref('int_spans__arranged')) }}
),

merged as (
    select
        session_id,
        coalesce(min(case when conversation_id is not null then conversation end), min(session))
            as session,
        count(conversation_id) > 0 as is_conversation,
        bool_or(has_doubtful_task) as has_doubtful_task,
        min(path) as path,
        min_by(line, part) filter (where path = first_path) as line,
        {%- for column in first_known %}
            min_by({{ column }}, part) filter (where {{ column }} is not null) as {{ column }},
        {%- endfor %}
        {%- for column in outcomes %}
            min_by({{ column }}, part) filter (where {{ column }} is not null and is_last_turn)
                as {{ column }},
        {%- endfor %}
        min(started_at) as logged_start,
        bool_or(has_retry_marks) as has_retry_marks,
        bool_and(is_report) as is_report,
        bool_or(has_grade) as has_grade,
        bool_or(is_research) as is_research,
        bool_or(has_empty_patch) as has_empty_patch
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
    llm_usage.llm_model as main_llm,
    coalesce(starts.started_at, merged.logged_start) as started_at
from merged
left join llm_usage on merged.session_id = llm_usage.session_id and llm_usage.usage_rank = 1
left join starts on merged.session_id = starts.session_id
