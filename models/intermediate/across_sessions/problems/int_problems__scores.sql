-- Scores that found no subject or can't be used, and sessions that lack the score for a verdict.

with judgements as (
    select * from {{ ref('int_judgements') }}
    union all
    select * from {{ ref('int_judgements__late') }}
),

unmatched as (
    select
        *,
        case when fits = 0 then 'no' else 'more than one' end as matches,
        concat_ws(
            ', ', 'run ''' || run || '''', 'task ''' || task_id || '''', 'trial ' || trial,
            'attempt ' || attempt, 'session ''' || session || '''', session_key
        ) as subject
    from judgements
    where subject_id is null
),

-- Such as 4,5 or 4/5, or any text with a digit where the score is otherwise a number.
unread_numbers as (
    select
        path,
        name,
        label,
        value is null and {{ first_match('label', '[0-9０-９]') }} != '' as has_digit,
        count(value) over (partition by path, name) > 0
        or {{ first_match('label', '^-?[0-9]+[,/][0-9]+$') }} != '' as is_meant_as_number
    from {{ ref('int_scores__all') }}
)

select
    path,
    min(line) as line,
    concat(
        count(*), ' score(s) match ', matches, ' answer or session, so they were left out, such ',
        'as that of ', min_by(subject, row_index), '. ',
        case
            when matches = 'no' and count(attempt) > 0 then 'Only one attempt at a task counts. '
            else ''
        end,
        case matches
            when 'no' then 'Check the names against dim_runs and fct_answers or fct_sessions.'
            else 'Give each row its run''s whole name, and its trial.'
        end
    ) as message,
    cast(null as string) as run
from unmatched
group by path, matches
union all
select
    path,
    null as line,
    concat(
        count(*), ' score(s) name a trace or span that is in no file here, so they were left out. ',
        'Export their traces too.'
    ) as message,
    cast(null as string) as run
from {{ ref('int_scores__placed') }}
where session_id is null and answer_id is null
group by path
union all
select
    path,
    null as line,
    concat(
        count(*), ' value(s) of the score ''', name, ''' are too large to be right, and are in no ',
        'mean. Check their unit.'
    ) as message,
    cast(null as string) as run
from {{ ref('int_scores__all') }}
where not {{ is_sane('value') }}
group by path, name
union all
select
    path,
    null as line,
    concat(
        count(*), ' value(s) of the score ''', name, ''', such as ''', min(label), ''', are not ',
        'plain numbers, and are in no mean. Write them as in 4.5.'
    ) as message,
    cast(null as string) as run
from unread_numbers
where has_digit and is_meant_as_number
group by path, name
union all
select
    min(sessions.path) as path,
    null as line,
    concat(
        count(*), ' session(s) of run ''', sessions.run, ''' have no score ''',
        settings.verdict_score,
        ''' that gives a verdict. Export their scores, or change the setting traces.verdict.'
    ) as message,
    sessions.run
from {{ ref('int_sessions__in_runs') }} as sessions
inner join {{ ref('int_sessions__verdicts') }} as verdicts
    on sessions.session_id = verdicts.session_id
cross join {{ ref('stg_raw__settings') }} as settings
where settings.verdict_score is not null and verdicts.verdict is null
group by sessions.run, settings.verdict_score
