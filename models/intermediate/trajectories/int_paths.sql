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
),

-- A match_id covers all that a score depends on, the matcher's code too, so scores can be kept.
refs as (
    select
        refs.reference_id,
        md5(settings.code_fingerprint || refs.steps_json) as match_key
    from {{ ref('int_references') }} as refs
    cross join {{ source('raw', 'settings') }} as settings
)

select
    paths.*,
    md5(to_json(paths.steps)) as path_id,
    assigned.reference_id,
    md5(refs.match_key || to_json(paths.steps) || to_json(paths.arguments)) as match_id
from paths
left join {{ ref('int_sessions__references') }} as assigned
    on paths.session_id = assigned.session_id and assigned.covers_model
left join refs on assigned.reference_id = refs.reference_id
