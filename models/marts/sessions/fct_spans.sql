with texts as (
    select * from {{ ref('int_spans__arranged') }}
    where input is not null or output is not null
)

select
    sessions.run,
    sessions.project,
    sessions.model,
    spans.*,
    texts.input,
    texts.output
from {{ ref('int_spans') }} as spans
inner join {{ ref('int_sessions__in_runs') }} as sessions
    on spans.session_id = sessions.session_id
left join texts on spans.session_id = texts.session_id and spans.span_id = texts.span_id
