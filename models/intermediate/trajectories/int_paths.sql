with steps as (
    select
        session_id,
        {{ collect('step', 'path_position') }} as steps,
        {{ collect("coalesce(arguments, '')", 'path_position') }} as arguments
    from {{ ref('int_paths__steps') }}
    group by session_id
),

-- A trace with none of the wanted kinds has an empty path, which is still a path.
paths as (
    select
        sessions.session_id,
        coalesce(steps.steps, {{ text_array([]) }}) as steps,
        coalesce(steps.arguments, {{ text_array([]) }}) as arguments
    from {{ ref('fct_sessions') }} as sessions
    left join steps on sessions.session_id = steps.session_id
    where sessions.has_trace
)

select
    paths.*,
    md5(to_json(paths.steps)) as path_id,
    assigned.reference_id,
    md5(assigned.reference_id || to_json(paths.steps) || to_json(paths.arguments)) as match_id
from paths
left join {{ ref('int_sessions__references') }} as assigned
    on paths.session_id = assigned.session_id and assigned.covers_model
