-- Runs that look like repeats, with the rule that pools them, and those that a rule couldn't pool.
-- The reverse is a run in which several versions of an agent did the same tasks.

with subjects as (
    select * from {{ ref('int_subjects') }}
),

-- A pool has lost the names that the rules saw, but its sources are much like them.
runs as (
    select
        run,
        min(case when is_pooled then source else run_name end) as name_in_rules,
        bool_or(is_pooled) as is_pooled,
        min(given_model) as stated_model,
        min(given_project) as stated_project,
        min(project) as project
    from {{ ref('int_runs__named') }}
    group by run
),

numbered_tasks as (
    select
        run,
        task_id,
        min(benchmark) as benchmark,
        row_number() over (partition by run order by task_id) as place
    from subjects
    where task_id is not null
    group by run, task_id
),

tasks as (
    select
        run,
        min(benchmark) as benchmark,
        {{ collect('task_id', 'place') }} as first_tasks
    from numbered_tasks
    where place <= 200
    group by run
),

attributes as (
    select
        subjects.run,
        attributes.name,
        min(attributes.value) as value,
        min(attributes.value) = max(attributes.value) as is_steady
    from {{ ref('int_attributes') }} as attributes
    inner join subjects on attributes.subject_id = subjects.subject_id
    where not attributes.is_of_task
    group by subjects.run, attributes.name
),

steady as (
    select
        run,
        {{ collect('name', 'name') }} as steady_names,
        {{ collect('value', 'name') }} as steady_values
    from attributes
    where is_steady
    group by run
),

unsteady as (
    select
        run,
        {{ collect('name', 'name') }} as varying_names
    from attributes
    where not is_steady
    group by run
),

facts as (
    select
        runs.run,
        runs.name_in_rules,
        runs.is_pooled,
        -- A project that is only a folder's name may be that of the repeat.
        case when tasks.benchmark != runs.project then tasks.benchmark else runs.stated_project end
            as benchmark,
        runs.stated_model,
        tasks.first_tasks,
        steady.steady_names,
        steady.steady_values,
        unsteady.varying_names
    from runs
    left join tasks on runs.run = tasks.run
    left join steady on runs.run = steady.run
    left join unsteady on runs.run = unsteady.run
),

{% set columns = [
    'run', 'name_in_rules', 'is_pooled', 'benchmark', 'stated_model', 'first_tasks',
    'steady_names', 'steady_values', 'varying_names'
] %}
searched as (
    select suggest_pools({{ collect_rows(columns) }}) as suggestions from facts
),

suggestions as (
    select {{ each('suggestions') }} as found from searched
),

versions as (
    select
        subjects.run,
        attributes.name,
        min(attributes.value) as one_version,
        max(attributes.value) as other_version
    from {{ ref('int_attributes') }} as attributes
    inner join {{ ref('int_subjects__outcomes') }} as subjects
        on attributes.subject_id = subjects.subject_id
    where
        (lower(attributes.name) like '%version' or lower(attributes.name) like '%release')
        and lower(attributes.name) not like '%conversion'
        and subjects.is_success is not null
    group by subjects.run, attributes.name, subjects.task_id
    having min(attributes.value) != max(attributes.value)
)

select
    'info' as severity,
    concat(
        found.runs, ' runs look like repeats of ', found.pools, ' experiment(s). If they are, ',
        'pool them into trials with the setting ', found.rules
    ) as message,
    cast(null as string) as run
from suggestions
union all
select
    'warning' as severity,
    concat(
        'Some or all of ', count(distinct source), ' run(s), such as ''', min(source),
        ''', were not pooled, since they state no ', lacked_label,
        '. Pool them by their path, or give a model or a project in an earlier rule.'
    ) as message,
    cast(null as string) as run
from {{ ref('int_runs__sources') }}
where lacked_label is not null
group by lacked_label
union all
select
    'warning' as severity,
    concat(
        'Run ''', versions.run, ''' mixes values of ', versions.name, ', such as ',
        min(versions.one_version), ' and ', max(versions.other_version),
        '. To make a run of each, add the setting runs: [{match: ''', min(named.run_name),
        ''', split_by: ', versions.name, '}].'
    ) as message,
    versions.run
from versions
inner join {{ ref('int_runs__named') }} as named on versions.run = named.run
group by versions.run, versions.name
having not bool_or(named.is_pooled)
