-- How each session ended: as its log says, or else as its one root span shows.

-- The exceptions of LangGraph, OpenAI's Agents SDK, Google ADK, smolagents, Pydantic AI, Strands,
-- CrewAI and LiteLLM.
{% set step_limits = [
    'GraphRecursionError', 'MaxTurnsExceeded', 'LlmCallsLimitExceededError', 'AgentMaxStepsError'
] %}
{% set budget_limits = [
    'UsageLimitExceeded', 'ModelContextWindowExceededError', 'MaxTokensReachedException',
    'ContextWindowOverflowException', 'LLMContextLengthExceededError', 'BudgetExceededError',
    'ContextWindowExceededError'
] %}

with roots as (
    select
        session_id,
        count(*) as roots,
        max_by(is_error, position) as is_error,
        max_by(coalesce(error_type, ''), position) as error_type,
        max_by(coalesce(error_message, ''), position) as error_message,
        max_by(measured_ms is not null, position) as has_ended
    from {{ changed(ref('int_spans__arranged')) }}
    where parent_span_id is null
    group by session_id
),

settings as (
    select * from {{ ref('stg_raw__settings') }}
),

-- A conversation has a root for each turn. Several roots of anything else show no ending.
endings as (
    select
        sessions.session_id,
        roots.roots is not null as has_root,
        coalesce(roots.has_ended and not roots.is_error, false) as has_sound_end,
        {%- for column, of_root in [('end_detail', 'error_type'), ('end_error', 'error_message')] %}
            coalesce(
                sessions.stated_{{ column }},
                case
                    when roots.is_error and (roots.roots = 1 or sessions.is_conversation)
                        then nullif(roots.{{ of_root }}, '')
                end
            ) as {{ column }},
        {%- endfor %}
        case
            when sessions.stated_end_reason is not null then sessions.stated_end_reason
            when roots.roots > 1 and not sessions.is_conversation then null
            when roots.is_error then 'crashed'
            when roots.has_ended and sessions.stated_end_detail is null then 'completed'
        end as end_reason
    from {{ changed(ref('int_sessions__merged')) }} as sessions
    left join roots on sessions.session_id = roots.session_id
)

select
    endings.session_id,
    endings.has_root,
    endings.has_sound_end,
    endings.end_detail,
    case
        when endings.end_reason != 'completed' then nullif(endings.end_error, endings.end_detail)
    end as end_error,
    case
        when endings.end_reason != 'crashed' then endings.end_reason
        when array_contains(settings.infrastructure_errors, endings.end_detail)
            then 'infrastructure'
        when array_contains({{ text_array(step_limits) }}, endings.end_detail) then 'step_limit'
        when array_contains({{ text_array(budget_limits) }}, endings.end_detail) then 'budget_limit'
        else endings.end_reason
    end as end_reason
from endings
cross join settings
