-- Runs whose figures depend on how they are judged, or that nothing could judge: first those of
-- answers, then those whose reports may be another run's, contradict their summary, or are missing.

{% set fewest_answers = 10 %}

with runs as (
    select
        answers.run,
        judging.judged_by,
        judging.is_prose,
        judging.is_answer_known,
        min(answers.path) as path,
        count(*) as answers,
        count(answers.is_correct) as scored,
        count(*) filter (where answers.is_correct) as correct,
        count(*) filter (where answers.gaia_correct) as matches,
        count(*) filter (where answers.is_correct != answers.gaia_correct) as disputed,
        min(answers.task_id) filter (where answers.is_correct != answers.gaia_correct) as example,
        min(answers.task_id) filter (where answers.is_correct is null) as unjudged_example,
        bool_or(written.verdict_kind = 'ran') and not bool_or(judging.has_verdicts)
            as has_only_flags,
        bool_or(written.answer_kind = 'submission') as is_submission,
        answers.run in (
            select means.run from {{ ref('int_measures__means') }} as means
            where not means.is_measure
        ) as has_scores
    from {{ ref('int_answers') }} as answers
    inner join {{ ref('int_runs__judging') }} as judging on answers.run = judging.run
    inner join {{ ref('stg_raw__answers') }} as written on answers.answer_id = written.answer_id
    where answers.is_counted and answers.correct_by != 'score'
    group by answers.run, judging.judged_by, judging.is_prose, judging.is_answer_known
),

findings as (
    select
        path,
        run,
        case
            when judged_by = 'own_verdict' and scored < answers
                then concat(
                    answers - scored, ' answer(s) of run ''', run, ''' have no verdict, such as ',
                    'task ''', unjudged_example, '''. They count as wrong only in the accuracy ',
                    'over all tasks. Write true or false.'
                )
            when judged_by = 'own_verdict' and disputed > 0 and not is_prose
                then concat(
                    'Run ''', run, ''' is judged by its own verdicts, with ', correct, ' right. ',
                    'Matching answers with truths gives ', matches, ', and differs on ', disputed,
                    ', such as task ''', example, '''. To go by that, put `answers: ',
                    '{correct_by: gaia_correct}` in tracemart.yml.'
                )
            when judged_by = 'nothing' and is_answer_known and not has_scores
                then concat(
                    'The answers or truths of run ''', run, ''' are prose, which matching cannot ',
                    'judge, so it has no accuracy. Add a column of verdicts or of final answers, ',
                    'or put `answers: {correct_by: contains_answer}` in tracemart.yml.'
                )
            when
                judged_by = 'rule' and correct = 0 and scored >= {{ fewest_answers }}
                and not is_submission
                then concat(
                    'No answer of run ''', run, ''' matches its truth. Check that the two columns ',
                    'are the right ones, and are written alike.'
                )
            when judged_by is null and has_only_flags
                then concat(
                    'The flag of success in run ''', run, ''' may only say that a task ran, so it ',
                    'is no verdict. To make it one, name it under keys.verdict in tracemart.yml.'
                )
        end as message
    from runs
),

picks as (
    select * from {{ ref('int_runs__reports') }}
),

parts as (
    select * from {{ ref('int_sessions__labelled_parts') }}
    where is_report
),

contradicted as (
    select
        min(path) filter (where summary_kind is not null) as path,
        min(path) filter (where summary_kind is null) as report_path
    from parts
    group by session_id
    having bool_or(verdict) != bool_and(verdict)
)

select
    path,
    message,
    run
from findings
where message is not null
union all
select
    path,
    concat(
        'These reports were taken to judge the run ''', run_name, ''', only because it has their ',
        'tasks. If they are another run''s, give them a name with the setting runs.'
    ) as message,
    run_name as run
from picks
where is_joined and not is_named
union all
select
    min(path) as path,
    concat(
        'These reports have the tasks of ', {{ distinct_values('run_name') }}, ', but it is not ',
        'clear that they judge it, so they are a run of their own. To join them, give ''',
        report_name, ''' and their run one name with the setting runs.'
    ) as message,
    cast(null as string) as run
from picks
where not is_joined
group by report_name, report_source
union all
select
    min(path) as path,
    concat(
        count(*), ' session(s) of run ''', run, ''' have a patch and no report, so they are in no ',
        'success rate. SWE-bench counts them as unresolved. Add its summary, or evaluate them.'
    ) as message,
    run
from {{ ref('int_sessions__named') }}
where verdict is null and verdict_basis = 'harness'
group by run
union all
select
    coalesce(path, report_path) as path,
    concat(
        count(*), ' report(s) contradict this file, such as ', max(report_path),
        ', and this file holds. They may be left from an earlier grading: delete them if so.'
    ) as message,
    cast(null as string) as run
from contradicted
group by coalesce(path, report_path)
union all
select
    min(sessions.path) as path,
    concat(
        'This summary names no instance that failed its tests, so the run ''', sessions.run,
        ''' has no rate. Add its trajectories or its reports.'
    ) as message,
    sessions.run
from {{ ref('int_sessions__named') }} as sessions
where sessions.is_one_sided
group by sessions.run
