-- One row for each way that answers and sessions describe their run, with the run it means.

{% set generic_name = '(?i)/(answers|predictions|results|submission|outputs?)$' %}

with members as (
    select
        run_name,
        run_source,
        is_pooled,
        project,
        model,
        path = run_source as is_file
    from {{ ref('stg_raw__answers') }}
    union
    select
        run_name,
        run_source,
        is_pooled,
        project,
        main_model as model,
        path = run_source as is_file
    from {{ ref('int_sessions__merged') }}
),

-- a.json and a.csv both ask for the name "a", so they keep their extensions.
named as (
    select
        run_name,
        run_source,
        is_pooled,
        project as given_project,
        model as given_model,
        case
            when is_pooled or min(run_source) over rivals = max(run_source) over rivals
                then run_name
            else coalesce(nullif(run_source, ''), '.')
        end as base_name,
        case
            when is_file then {{ first_match('run_source', '([^/]+)/[^/]+$', 1) }}
            else {{ first_match('run_source', '[^/]+$') }}
        end as folder_name
    from members
    window rivals as (partition by run_name)
),

-- A trace that crashed before naming its project or model stays with its neighbours.
with_project as (
    select
        *,
        coalesce(
            given_project,
            case
                when min(given_project) over run = max(given_project) over run
                    then min(given_project) over run
            end,
            nullif(min(folder_name) over run, ''),
            'default'
        ) as project
    from named
    window run as (partition by base_name)
),

with_model as (
    select
        *,
        case
            when given_model is not null then given_model
            when min(given_model) over project is null
                then {{ first_match(replace_matches('base_name', generic_name, ''), '[^/]*$') }}
            when min(given_model) over project = max(given_model) over project
                then min(given_model) over project
            else '(unknown)'
        end as model
    from with_project
    window project as (partition by base_name, project)
),

splits as (
    select
        *,
        concat_ws(
            ', ',
            case when min(project) over run != max(project) over run then project end,
            case when min(model) over project != max(model) over project then model end
        ) as split,
        bool_or(is_pooled) over run as is_in_pool
    from with_model
    window run as (partition by base_name), project as (partition by base_name, project)
),

labelled as (
    select
        *,
        case when is_in_pool or split = '' then base_name else base_name || ' (' || split || ')' end
            as run
    from splits
),

runs as (
    select
        run,
        {{ distinct_values('project') }} as project,
        {{ distinct_values('model') }} as model,
        bool_or(is_in_pool) as is_pooled
    from labelled
    group by run
)

select distinct
    labelled.run_name,
    labelled.run_source,
    labelled.given_project,
    labelled.given_model,
    runs.run,
    runs.project,
    runs.model,
    runs.is_pooled
from labelled
inner join runs on labelled.run = runs.run
