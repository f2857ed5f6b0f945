-- Runs of answers whose figures depend on how they are judged, or that nothing could judge.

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
)

select * from findings
where message is not null
