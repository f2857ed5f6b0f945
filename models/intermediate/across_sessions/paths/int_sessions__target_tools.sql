with targets as (
    select
        session_id,
        {{ each('target_tools') }} as tool
    from {{ changed(ref('int_paths__versions'), 'int_paths__status') }}
),

tools_called as (
    select
        session_id,
        name,
        bool_or(not is_failed) as has_succeeded
    from {{ changed(ref('int_spans'), 'int_paths__status') }}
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
