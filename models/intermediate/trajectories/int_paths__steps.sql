with assigned as (
    select * from {{ ref('int_sessions__references') }}
),

-- A session without a reference is filtered like its run's others, so that their paths compare.
chosen as (
    select
        sessions.session_id,
        coalesce(assigned.reference_id, min(assigned.reference_id) over (partition by sessions.run))
            as reference_id
    from {{ ref('fct_sessions') }} as sessions
    left join assigned on sessions.session_id = assigned.session_id
),

rules as (
    select
        chosen.session_id,
        coalesce(refs.extract_types, {{ text_array(['SPAN', 'CHAIN', 'AGENT', 'LLM', 'TOOL']) }})
            as extract_types,
        coalesce(refs.retry_mode, 'keep') as retry_mode,
        refs.uses_arguments
    from chosen
    left join {{ ref('int_references') }} as refs on chosen.reference_id = refs.reference_id
)

select
    spans.session_id,
    row_number() over (partition by spans.session_id order by spans.position) as path_position,
    spans.span_id,
    spans.kind || ': ' || spans.name as step,
    case when rules.uses_arguments then spans.arguments end as arguments
from {{ ref('fct_spans') }} as spans
inner join rules on spans.session_id = rules.session_id
where
    array_contains(rules.extract_types, spans.kind)
    and not spans.repeats_parent
    and not (rules.retry_mode = 'collapse' and spans.is_superseded)
