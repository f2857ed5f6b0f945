select
    run,
    project,
    model,
    reference_id,
    left(md5(to_json(variant)), 12) as variant_id,
    variant,
    reference_length,
    count(*) as sessions,
    {{ ratio('count(*)', 'sum(count(*)) over (partition by run, reference_id)') }}
        as share_of_sessions,
    count(*) filter (where exact_match) as exact_matches,
    min(session_id) as example_session_id
from {{ ref('fct_trajectory_scores') }}
group by run, project, model, reference_id, variant, reference_length
