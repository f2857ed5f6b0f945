with uses as (
    select
        path,
        run,
        dataset
    from {{ ref('int_answers__with_truth') }}
    union
    select
        parts.path,
        sessions.run,
        sessions.dataset
    from {{ ref('int_sessions__parts') }} as parts
    left join {{ ref('int_sessions__reports') }} as reports on parts.session_id = reports.report_id
    inner join {{ ref('fct_sessions') }} as sessions
        on coalesce(reports.session_id, parts.session_id) = sessions.session_id
    union
    select
        path,
        cast(null as string) as run,
        dataset
    from {{ ref('int_tasks__truth') }}
)

select
    files.path,
    files.format,
    {{ distinct_values('uses.run') }} as runs,
    {{ distinct_values('uses.dataset') }} as datasets
from {{ ref('stg_raw__files') }} as files
left join uses on files.path = uses.path
group by files.path, files.format
