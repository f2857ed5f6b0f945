{% if lacks_its_models(model) %}
    select * from (select 1 as skipped) as none_built
    where false
{% else %}
    with counts as (
        select
            session_id,
            count(*) filter (where status in ('matched', 'out_of_order')) as matched_steps,
            count(expected_step) as reference_length,
            count(span_id) as path_length,
            count(*) filter (where status in ('missing', 'out_of_order')) as misplaced
        from {{ ref('int_alignments') }}
        group by session_id
    )

    select scores.session_id
    from {{ ref('fct_trajectory_scores') }} as scores
    left join counts on scores.session_id = counts.session_id
    where
        scores.matched_steps != coalesce(counts.matched_steps, 0)
        or scores.reference_length != coalesce(counts.reference_length, 0)
        or scores.path_length != coalesce(counts.path_length, 0)
        or scores.in_order_match != (coalesce(counts.misplaced, 0) = 0)
{% endif %}
