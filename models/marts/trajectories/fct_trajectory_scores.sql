with paths as (
    select * from {{ ref('int_paths') }}
),

matches as (
    select * from {{ ref('int_paths__matched') }}
),

tool_use as (
    select
        session_id,
        avg(cast(is_called as int)) as single_tool_use
    from {{ ref('int_sessions__target_tools') }}
    group by session_id
)

select
    sessions.run,
    sessions.project,
    sessions.model,
    sessions.session_id,
    sessions.session,
    sessions.task_id,
    sessions.is_success,
    paths.reference_id,
    refs.retry_mode,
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
from paths
inner join matches on paths.match_id = matches.match_id
inner join {{ ref('fct_sessions') }} as sessions on paths.session_id = sessions.session_id
inner join {{ ref('int_references') }} as refs on paths.reference_id = refs.reference_id
left join tool_use on paths.session_id = tool_use.session_id
where matches.result.error is null
