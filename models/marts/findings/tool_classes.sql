with calls as (
    select
        sessions.run,
        sessions.project,
        sessions.model,
        spans.name as tool,
        count(*) as calls
    from {{ ref('int_spans') }} as spans
    inner join {{ ref('int_sessions__in_runs') }} as sessions
        on spans.session_id = sessions.session_id
    where spans.kind = 'TOOL' and not spans.repeats_parent
    group by sessions.run, sessions.project, sessions.model, spans.name
)

select
    calls.*,
    case when tools.is_write then 'write' else 'read' end as tool_class,
    tools.class_basis,
    tools.word
from calls
inner join {{ ref('int_tools') }} as tools on calls.tool = tools.tool
