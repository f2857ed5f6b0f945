-- Answers that have no truth, and settings for datasets that did nothing or left something out.

with answers as (
    select * from {{ ref('int_answers') }}
    where correct_by not in ('score', 'own_verdict')
),

rules as (
    select * from {{ ref('stg_raw__dataset_rules') }}
),

-- These need no truth.
judged_runs as (
    select run from {{ ref('int_sessions') }}
    where is_success is not null
    union
    select run from {{ ref('int_measures__means') }}
    where not is_measure
),

unscored as (
    select
        min(path) as path,
        min(line) filter (where actual_answer is null) as line,
        'warning' as severity,
        case
            when count(actual_answer) = 0
                then concat(
                    'No answer of run ''', run, ''' has a ground truth, so none is scored. Add ',
                    'metadata.jsonl, or name a file with --truth. GAIA''s is gated: accept its ',
                    'terms at https://huggingface.co/datasets/gaia-benchmark/GAIA and take the ',
                    'validation split, since the test split''s answers are withheld.'
                )
            else concat(
                count(*) - count(actual_answer), ' answer(s) of run ''', run,
                ''' have no ground truth and are not scored, such as task ''',
                min(task_id) filter (where actual_answer is null),
                '''. Check the ids against the truth file.'
            )
        end as message,
        run
    from answers
    group by run
    having
        count(actual_answer) < count(*)
        and (count(actual_answer) > 0 or run not in (select judged_runs.run from judged_runs))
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
    from rules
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
)

select * from unscored
union all
select
    'tracemart.yml' as path,
    null as line,
    'warning' as severity,
    concat(
        'No run uses the dataset ''', dataset,
        ''', so its rule did nothing. The names are in run_rankings.benchmark.'
    ) as message,
    cast(null as string) as run
from rules
where dataset not in (select used_datasets.benchmark from used_datasets)
union all
select
    'tracemart.yml' as path,
    null as line,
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
