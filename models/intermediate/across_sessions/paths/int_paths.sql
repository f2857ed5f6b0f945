with steps as (
    select
        session_id,
        {{ collect('step', 'path_position') }} as steps,
        {{ collect("coalesce(arguments, '')", 'path_position') }} as arguments
    from {{ changed(ref('int_paths__steps'), 'int_paths__status') }}
    group by session_id
),

-- A trace with none of the wanted kinds has an empty path, which is still a path.
paths as (
    select
        rules.session_id,
        rules.reference_id,
        rules.match_key,
        coalesce(steps.steps, {{ text_array([]) }}) as steps,
        coalesce(steps.arguments, {{ text_array([]) }}) as arguments
    from {{ changed(ref('int_paths__versions'), 'int_paths__status') }} as rules
    left join steps on rules.session_id = steps.session_id
),

identified as (
    select
        *,
        md5(to_json(steps)) as path_id
    from paths
)

select
    session_id,
    steps,
    arguments,
    path_id,
    reference_id,
    md5(match_key || path_id || to_json(arguments)) as match_id
from identified
