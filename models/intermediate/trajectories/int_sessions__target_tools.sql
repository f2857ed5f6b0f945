with targets as (
    select
        paths.session_id,
        {{ each('refs.target_tools') }} as tool
    from {{ ref('int_paths') }} as paths
    inner join {{ ref('int_references') }} as refs on paths.reference_id = refs.reference_id
),

tools_called as (
    select
        session_id,
        name,
        bool_or(not is_failed) as has_succeeded
    from {{ ref('fct_spans') }}
    where kind = 'TOOL' and not repeats_parent
    group by session_id, name
)

select
    targets.session_id,
    targets.tool,
    count(tools_called.name) > 0 as is_called,
    coalesce(bool_or(tools_called.has_succeeded), false) as has_succeeded
from targets
left join tools_called
    on
        targets.session_id = tools_called.session_id
        and {{ fits_wildcard('tools_called.name', 'targets.tool') }}
group by targets.session_id, targets.tool
