with secrets as (
    select
        path,
        count(distinct mask) as masked_secrets
    from {{ ref('stg_raw__masks') }}
    group by path
)

select
    files.path,
    case when roles.path is null then files.format else roles.table_role end as format,
    {{ distinct_values('uses.run') }} as runs,
    {{ distinct_values('uses.dataset') }} as datasets,
    coalesce(secrets.masked_secrets, 0) as masked_secrets,
    case when roles.path is null or roles.table_role = 'answers' then readings.column_roles end
        as column_roles
from {{ ref('stg_raw__files') }} as files
left join {{ ref('stg_raw__table_readings') }} as readings on files.path = readings.path
left join {{ ref('int_tables__roles') }} as roles on files.path = roles.path
left join {{ ref('int_files__uses') }} as uses on files.path = uses.path
left join secrets on files.path = secrets.path
group by
    files.path, files.format, secrets.masked_secrets, roles.path, roles.table_role,
    readings.column_roles
