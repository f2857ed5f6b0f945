-- What can only be seen with answers and truth side by side.

with answers as (
    select * from {{ ref('int_answers__with_truth') }}
),

candidates as (
    select * from {{ ref('int_answers__candidates') }}
),

truth_files as (
    select * from {{ ref('int_runs__truth_files') }}
),

rival_truths as (
    select
        min(answers.path) as path,
        cast(null as bigint) as line,
        case
            when chosen.is_declared = rival.is_declared and chosen.distance >= rival.distance
                then 'warning'
            else 'info'
        end as severity,
        concat(
            'Run ''', answers.run, ''' is scored against ', chosen.path, ', but ', rival.path,
            ' has another truth for ', count(distinct answers.task_id), ' of its tasks, such as ''',
            min(answers.task_id), '''. To choose, use --truth or ''truth'' in tracemart.yml.'
        ) as message
    from answers
    inner join truth_files as chosen on answers.run = chosen.run and chosen.preference = 1
    inner join truth_files as rival on answers.run = rival.run and rival.preference > 1
    inner join candidates
        on answers.answer_id = candidates.answer_id and rival.dataset = candidates.dataset
    where coalesce(answers.file_truth, '') != candidates.actual_answer
    group by
        answers.run, chosen.path, rival.path, chosen.is_declared, rival.is_declared,
        chosen.distance, rival.distance
),

overruled_rows as (
    select
        min(path) as path,
        min(line) as line,
        'warning' as severity,
        concat(
            count(*), ' row(s) of run ''', run, ''' carry a truth that differs from the one in ',
            truth_dataset, ', such as task ''', min(task_id),
            '''. The truth file was used; check that it is the right copy.'
        ) as message
    from answers
    where trim(file_truth) != trim(row_truth) and not gaia_verdict(row_truth, file_truth)
    group by run, truth_dataset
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
        end as message
    from answers
    group by run
    having count(actual_answer) < count(*)
),

missing_traces as (
    select
        min(path) as path,
        min(line) filter (where trace_id is not null and session_id is null) as line,
        'info' as severity,
        concat(
            count(trace_id) - count(session_id), ' answer(s) of run ''', run,
            ''' name a trace that was not found. Add those traces to link them.'
        ) as message
    from answers
    group by run
    having count(trace_id) > count(session_id) and count(session_id) > 0
),

unused_rules as (
    select
        'tracemart.yml' as path,
        cast(null as bigint) as line,
        'warning' as severity,
        concat(
            'No run uses the dataset ''', rules.dataset,
            ''', so its rule did nothing. tracemart build --dry-run shows the names.'
        ) as message
    from {{ source('raw', 'dataset_rules') }} as rules
    where not exists (
        select 1 from answers
        where answers.dataset = rules.dataset
    )
)

select * from rival_truths
union all
select * from overruled_rows
union all
select * from unscored
union all
select * from missing_traces
union all
select * from unused_rules
