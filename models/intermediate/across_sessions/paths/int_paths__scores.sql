with tool_use as (
    select
        session_id,
        avg(cast(is_called as int)) as single_tool_use
    from {{ changed(ref('int_sessions__target_tools'), 'int_paths__status') }}
    group by session_id
)

select
    paths.session_id,
    paths.reference_id,
    paths.steps,
    matches.result.variant,
    {{ item_count('paths.steps') }} as path_length,
    {{ item_count('matches.result.variant') }} as reference_length,
    matches.result.matched_steps,
    matches.result.exact_match,
    matches.result.in_order_match,
    matches.result.any_order_match,
    matches.result.precision,
    matches.result.recall,
    matches.result.f1,
    tool_use.single_tool_use
from {{ changed(ref('int_paths'), 'int_paths__status') }} as paths
inner join {{ ref('int_paths__matched') }} as matches on paths.match_id = matches.match_id
left join tool_use on paths.session_id = tool_use.session_id
where matches.result.error is null
