-- Matching is the costly step, so it runs once for each distinct path and reference, and its
-- results are kept for as long as some session has that path.

{{ config(meta={'key': 'match_id', 'kept_for': 'int_paths'}) }}

with new_paths as (
    select * from {{ changed(ref('int_paths'), 'int_paths__status') }}
    {% if is_incremental() %}
        where match_id not in (select kept.match_id from {{ this }} as kept)
    {% endif %}
),

distinct_paths as (
    select
        match_id,
        any_value(reference_id) as reference_id,
        any_value(steps) as steps,
        any_value(arguments) as arguments
    from new_paths
    where reference_id is not null
    group by match_id
)

select
    distinct_paths.match_id,
    match_path(refs.steps_json, distinct_paths.steps, distinct_paths.arguments) as result
from distinct_paths
inner join {{ ref('int_references') }} as refs on distinct_paths.reference_id = refs.reference_id
