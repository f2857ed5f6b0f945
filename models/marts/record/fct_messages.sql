with agents as (
    select
        session_id,
        parent_span_id,
        agent
    from {{ ref('int_spans') }}
    -- A simulated user who calls tools has a span too.
    where kind = 'AGENT' and name != 'user'
),

-- An agent that never calls a model only wraps others, and passes the user's own words on.
model_callers as (
    select distinct
        session_id,
        agent
    from {{ ref('int_spans') }}
    where kind = 'LLM' and agent != '(no agent)'
),

-- An agent that also takes a turn by itself, as after a handover, talks to the user.
subagents as (
    select
        agents.session_id,
        agents.agent
    from agents
    left join {{ ref('int_spans') }} as parents
        on agents.session_id = parents.session_id and agents.parent_span_id = parents.span_id
    left join model_callers
        on parents.session_id = model_callers.session_id and parents.agent = model_callers.agent
    where coalesce(parents.agent, '') != agents.agent
    group by agents.session_id, agents.agent
    having bool_and(coalesce(parents.kind, '') = 'TOOL' or model_callers.agent is not null)
)

select
    sessions.run,
    sessions.project,
    sessions.model,
    messages.*,
    messages.role = 'user' and subagents.agent is not null as is_subagent_prompt
from {{ ref('int_messages') }} as messages
inner join {{ ref('int_sessions__in_runs') }} as sessions
    on messages.session_id = sessions.session_id
left join subagents
    on messages.session_id = subagents.session_id and messages.agent = subagents.agent
