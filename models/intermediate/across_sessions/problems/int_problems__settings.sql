-- Settings for datasets, verdicts and scores that did nothing, or that don't fit the results.

with dataset_rules as (
    select * from {{ ref('stg_raw__dataset_rules') }}
),

means as (
    select * from {{ ref('int_measures__means') }}
),

used_datasets as (
    select benchmark from {{ ref('int_answers__with_truth') }}
    union
    select benchmark from {{ ref('int_subjects') }}
),

listed_tasks as (
    select
        dataset,
        {{ each('tasks') }} as task_id
    from dataset_rules
),

narrowed as (
    select
        listed_tasks.dataset,
        count(distinct tasks.task_id) as known,
        count(*) - count(tasks.task_id) as unknown,
        min(listed_tasks.task_id) filter (where tasks.task_id is null) as example
    from listed_tasks
    left join {{ ref('int_tasks') }} as tasks
        on listed_tasks.dataset = tasks.dataset and listed_tasks.task_id = tasks.task_id
    group by listed_tasks.dataset
),

unjudged as (
    select
        subjects.run,
        verdicts.name,
        count(*) as subjects
    from {{ ref('int_subjects__verdicts') }} as verdicts
    inner join {{ ref('int_subjects__outcomes') }} as subjects
        on verdicts.subject_id = subjects.subject_id
    where subjects.is_success is null
    group by subjects.run, verdicts.name
),

unfitting as (
    select
        concat(
            'No run uses the dataset ''', dataset,
            ''', so its rule did nothing. The names are in run_rankings.benchmark.'
        ) as message
    from dataset_rules
    where dataset not in (select used_datasets.benchmark from used_datasets)
    union
    select
        concat(
            'No source gives the score ''', score, ''' that the setting verdict names. The mart ',
            'fct_scores has the names. A scorer of yours must be listed under verdict_models.'
        ) as message
    from {{ ref('stg_raw__verdict_rules') }}
    where score not in (select scores.name from {{ ref('int_scores') }} as scores)
    union
    select
        concat(
            'No run has a number for the score ''', name, ''' that the setting scores names. The ',
            'mart score_summaries has the names.'
        ) as message
    from {{ ref('stg_raw__score_scales') }}
    where name not in (select means.name from means)
    union
    select
        concat(
            'The score ''', name, ''' has values beyond its min or max in the setting scores, so ',
            'its intervals are not cut there. Correct the values or the setting.'
        ) as message
    from means
    where is_off_scale
    union
    select
        concat(
            'The setting scores says that a ', better, ' ''', name, ''' is better, but a ',
            passing_side, ' one counts as a success, and runs are ranked by that. Give the ',
            'setting verdict this score and a ',
            case better when 'lower' then 'max' else 'min' end, '.'
        ) as message
    from means
    where better != passing_side
)

select
    'warning' as severity,
    message,
    cast(null as string) as run
from unfitting
union all
select
    'warning' as severity,
    concat(
        subjects, ' answer(s) or session(s) of run ''', run, ''' have no verdict, for want of a ',
        'score ''', name, ''' that the setting verdict can judge. Add their scores.'
    ) as message,
    run
from unjudged
union all
select
    case when unknown > 0 then 'warning' else 'info' end as severity,
    concat(
        'The dataset ''', dataset, ''' is narrowed to ', known, ' task(s), and results on any ',
        'other are left out.',
        case
            when unknown > 0
                then concat(
                    ' It has no task for ', unknown, ' of the listed ids, such as ''', example,
                    '''. Check their spelling.'
                )
            else ''
        end
    ) as message,
    cast(null as string) as run
from narrowed
