with rules as (
    select * from {{ changed(ref('int_paths__versions'), 'int_paths__status') }}
),

-- Matching only asks whether arguments are equal, so long ones can go by their digests.
steps as (
    select
        steps.session_id,
        steps.position,
        steps.span_id,
        steps.step,
        case
            when not rules.uses_arguments then null
            when length(steps.arguments) > 500 then shorten_arguments(steps.arguments)
            else steps.arguments
        end as arguments
    from {{ ref('int_steps') }} as steps
    inner join rules on steps.session_id = rules.session_id
    where
        array_contains(rules.extract_types, steps.kind)
        and not (rules.retry_mode = 'collapse' and steps.is_superseded)
)

select
    session_id,
    row_number() over in_order as path_position,
    span_id,
    step,
    lead(step) over in_order as next_step,
    arguments
from steps
window in_order as (partition by session_id order by position)
