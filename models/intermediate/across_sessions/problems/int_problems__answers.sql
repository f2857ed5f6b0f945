-- What can only be seen with answers and truth side by side.

with answers as (
    select * from {{ ref('int_answers__with_truth') }}
),

truth_files as (
    select * from {{ ref('int_runs__truth_files') }}
),

-- Each answer for which a file that its run doesn't use has another truth.
disputed as (
    select
        answers.run,
        answers.path,
        answers.task_id,
        answers.repetition,
        chosen.path as chosen_path,
        rival.path as rival_path,
        chosen.is_declared,
        chosen.is_declared = rival.is_declared and chosen.distance >= rival.distance
            as is_close_call
    from answers
    inner join truth_files as chosen on answers.run = chosen.run and chosen.preference = 1
    inner join truth_files as rival on answers.run = rival.run and rival.preference > 1
    inner join {{ ref('int_answers__candidates') }} as candidates
        on answers.answer_id = candidates.answer_id and rival.dataset = candidates.dataset
    where coalesce(answers.file_truth, '') != candidates.actual_answer
),

rival_truths as (
    select
        min(path) as path,
        cast(null as bigint) as line,
        case when is_close_call then 'warning' else 'info' end as severity,
        concat(
            'Run ''', run, ''' is scored against ', chosen_path, ', but ', rival_path,
            ' has another truth for ', count(distinct task_id), ' of its tasks, such as ''',
            min(task_id), '''. To choose, use --truth or ''truth'' in tracemart.yml.'
        ) as message,
        run
    from disputed
    group by run, chosen_path, rival_path, is_close_call
),

-- A run has one truth file, and tells its tasks apart by their ids alone.
pooled_truths as (
    select
        min(disputed.path) as path,
        cast(null as bigint) as line,
        'warning' as severity,
        concat(
            'Run ''', disputed.run, ''' pools files that belong with different truths, ',
            disputed.chosen_path, ' and ', disputed.rival_path, ', and all are scored against the ',
            'first. Pool the files of each benchmark under a name of their own.'
        ) as message,
        disputed.run
    from disputed
    inner join {{ ref('stg_raw__files') }} as own_file on disputed.path = own_file.path
    inner join {{ ref('stg_raw__files') }} as chosen_file on disputed.chosen_path = chosen_file.path
    inner join {{ ref('stg_raw__files') }} as rival_file on disputed.rival_path = rival_file.path
    where
        disputed.repetition is not null and not disputed.is_declared
        and {{ folder_distance('own_file.folders', 'rival_file.folders') }}
        < {{ folder_distance('own_file.folders', 'chosen_file.folders') }}
    group by disputed.run, disputed.chosen_path, disputed.rival_path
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
    from {{ ref('int_answers') }}
    where correct_by not in ('score', 'own_verdict')
    group by run
    having
        count(actual_answer) < count(*)
        and (count(actual_answer) > 0 or run not in (select judged_runs.run from judged_runs))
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
select * from unscored
union all
select * from missing_traces
