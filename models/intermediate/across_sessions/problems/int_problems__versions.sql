-- Runs in which several versions of an agent did the same tasks, so that their results are mixed.

with versions as (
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
    'tracemart.yml' as path,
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
