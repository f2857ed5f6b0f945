-- One row for each way that answers and sessions describe their run, with the run it means.

{% set generic_name = '(?i)/(answers|predictions|results|submission|outputs?)$' %}

-- A trace that crashed before naming its project, model or split value stays with its neighbours.
with with_project as (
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
        ) as project,
        case
            when given_split_value != '' then given_split_value
            when min(nullif(given_split_value, '')) over run = max(given_split_value) over run
                then max(given_split_value) over run
            when max(given_split_value) over run != '' then '(unknown)'
        end as split_value
    from {{ ref('int_runs__sources') }}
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
    window project as (partition by base_name, project, split_value)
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
    window
        run as (partition by base_name),
        project as (partition by base_name, project, split_value)
),

labelled as (
    select
        *,
        base_name || coalesce(
            ' (' || nullif(concat_ws(
                ', ', case when not is_in_pool then nullif(split, '') end, split_value
            ), '') || ')',
            ''
        ) as run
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
    labelled.source,
    labelled.given_project,
    labelled.given_model,
    labelled.given_split_value,
    runs.run,
    runs.project,
    runs.model,
    runs.is_pooled
from labelled
inner join runs on labelled.run = runs.run
