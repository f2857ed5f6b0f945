-- One row for each way that answers and sessions describe their run, with its source's name.

{% set placeholder = '[{]([^{}]+)[}]' %}

with members as (
    select
        run_name,
        run_source,
        is_pooled,
        project,
        model,
        split_value,
        path = run_source as is_file
    from {{ ref('int_answers__distinct') }}
    union
    select
        run_name,
        run_source,
        is_pooled,
        project,
        main_model as model,
        split_value,
        path = run_source as is_file
    from {{ ref('int_sessions__labels') }}
),

widened as (
    select
        members.run_name,
        members.run_source,
        members.is_pooled,
        members.project,
        members.model,
        members.split_value,
        replace(
            replace(members.run_name, '{model}', coalesce(members.model, '{model}')),
            '{project}', coalesce(members.project, '{project}')
        ) as pool,
        coalesce(widened.wider_run, members.run_name) as own_name,
        coalesce(widened.wider_source, members.run_source) as source,
        members.is_file and coalesce(widened.wider_source not in (widened.wider_run, ''), true)
            as is_file
    from members
    left join {{ ref('int_runs__widened') }} as widened
        on members.run_name = widened.run_name and members.run_source = widened.run_source
),

filled as (
    select
        *,
        case when is_pooled and not {{ has_match('pool', placeholder) }} then pool end as own_pool
    from widened
),

-- A session that crashed before it named its model stays with the others of its source.
pools as (
    select
        *,
        case
            when is_pooled and min(own_pool) over neighbours = max(own_pool) over neighbours
                then min(own_pool) over neighbours
            else own_pool
        end as pool_name
    from filled
    window neighbours as (partition by source)
),

placed as (
    select
        run_name,
        run_source,
        project,
        model,
        split_value,
        source,
        is_file,
        pool_name is not null as is_pooled,
        case
            when not is_pooled then own_name
            else coalesce(pool_name, nullif(source, ''), '.')
        end as wanted_name,
        case when is_pooled and pool_name is null then {{ first_match('pool', placeholder, 1) }} end
            as lacked_label
    from pools
),

files as (
    select distinct source from placed
    where is_file
)

-- a.json and a.csv both ask for the name "a", so they keep their extensions. So does a.csv.xlsx,
-- which asks for "a.csv".
select
    placed.run_name,
    placed.run_source,
    placed.source,
    placed.is_pooled,
    placed.lacked_label,
    placed.project as given_project,
    placed.model as given_model,
    placed.split_value as given_split_value,
    case
        when placed.is_pooled then placed.wanted_name
        when
            files.source is null
            and min(placed.source) over rivals = max(placed.source) over rivals
            then placed.wanted_name
        else coalesce(nullif(placed.source, ''), '.')
    end as base_name,
    case
        when placed.is_file then {{ first_match('placed.source', '([^/]+)/[^/]+$', 1) }}
        else {{ first_match('placed.source', '[^/]+$') }}
    end as folder_name
from placed
left join files on placed.wanted_name = files.source
window rivals as (partition by placed.wanted_name)
