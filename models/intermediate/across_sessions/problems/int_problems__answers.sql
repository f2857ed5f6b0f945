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
        ) as message,
        answers.run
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

-- A run has one truth file, and tells its tasks apart by their ids alone.
pooled_truths as (
    select
        min(answers.path) as path,
        cast(null as bigint) as line,
        'warning' as severity,
        concat(
            'Run ''', answers.run, ''' pools files that belong with different truths, ',
            chosen.path, ' and ', rival.path, ', and all are scored against the first. Pool the ',
            'files of each benchmark under a name of their own.'
        ) as message,
        answers.run
    from answers
    inner join truth_files as chosen on answers.run = chosen.run and chosen.preference = 1
    inner join truth_files as rival on answers.run = rival.run and rival.preference > 1
    inner join candidates
        on answers.answer_id = candidates.answer_id and rival.dataset = candidates.dataset
    inner join {{ ref('stg_raw__files') }} as own_file on answers.path = own_file.path
    inner join {{ ref('stg_raw__files') }} as chosen_file on chosen.path = chosen_file.path
    inner join {{ ref('stg_raw__files') }} as rival_file on rival.path = rival_file.path
    where
        answers.repetition is not null and not chosen.is_declared
        and coalesce(answers.file_truth, '') != candidates.actual_answer
        and {{ folder_distance('own_file.folders', 'rival_file.folders') }}
        < {{ folder_distance('own_file.folders', 'chosen_file.folders') }}
    group by answers.run, chosen.path, rival.path
),

doubled_tasks as (
    select
        run,
        task_id,
        min(path) as path
    from answers
    where file_truth is null
    group by run, task_id
    having min(trim(row_truth)) != max(trim(row_truth))
),

own_truths as (
    select
        min(path) as path,
        cast(null as bigint) as line,
        'warning' as severity,
        concat(
            count(*), ' task id(s) of run ''', run, ''' come with two different truths, such as ''',
            min(task_id), ''', and each counts as one task. Give different tasks different ids.'
        ) as message,
        run
    from doubled_tasks
    group by run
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
        ) as message,
        run
    from answers
    where trim(file_truth) != trim(row_truth) and not gaia_verdict(row_truth, file_truth)
    group by run, truth_dataset
),

missing_traces as (
    select
        min(path) as path,
        min(line) filter (where trace_id is not null and session_id is null) as line,
        'info' as severity,
        concat(
            count(trace_id) - count(session_id), ' answer(s) of run ''', run,
            ''' name a trace that was not found. Add those traces to link them.'
        ) as message,
        run
    from answers
    group by run
    having count(trace_id) > count(session_id) and count(session_id) > 0
)

select * from rival_truths
union all
select * from pooled_truths
union all
select * from own_truths
union all
select * from overruled_rows
union all
select * from missing_traces
