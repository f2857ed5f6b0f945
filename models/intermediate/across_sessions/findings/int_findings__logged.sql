-- What a session's own log shows: its ending, its errors, its checks, its reports and its answer.

with sessions as (
    select * from {{ ref('int_sessions') }}
),

-- Retries use up a limit as other repeats do, so they count here.
repeats as (
    select
        session_id,
        name,
        min(program) as program,
        min(position) as position,
        count(*) as calls
    from {{ ref('int_spans') }}
    where
        kind = 'TOOL' and not repeats_parent
        and session_id in (
            select sessions.session_id from sessions
            where {{ is_limit('sessions.end_reason') }}
        )
    group by session_id, name, md5(arguments)
),

loops as (
    select
        repeats.*,
        row_number() over (
            partition by repeats.session_id order by repeats.calls desc, repeats.position asc
        ) as preference
    from repeats
    inner join {{ ref('stg_raw__settings') }} as settings on repeats.calls >= settings.loop_calls
),

endings as (
    select
        sessions.session_id,
        sessions.end_reason as cause,
        loops.name as tool,
        loops.program as argument,
        cast(null as string) as expected,
        coalesce(loops.calls || ' calls', noted.evidence, sessions.end_detail) as actual,
        case
            when sessions.end_reason in ('crashed', 'infrastructure') then ends.last_error_position
            else loops.position
        end as position
    from sessions
    left join loops on sessions.session_id = loops.session_id and loops.preference = 1
    left join {{ ref('int_sessions__last_steps') }} as ends on sessions.session_id = ends.session_id
    left join {{ ref('int_sessions__evidence') }} as noted
        on sessions.session_id = noted.session_id and sessions.end_reason = noted.flag
    where
        sessions.end_reason != 'completed'
        and (
            sessions.end_reason != 'infrastructure'
            or coalesce(sessions.unfair_flag, '') != 'grader_never_ran'
        )
),

-- The audit's flags, where the ending doesn't already say as much.
faults as (
    select
        sessions.session_id,
        faults.flag as cause,
        cast(null as string) as tool,
        cast(null as string) as argument,
        cast(null as string) as expected,
        faults.evidence as actual,
        cast(null as bigint) as position
    from sessions
    inner join {{ ref('int_sessions__faults') }} as faults
        on sessions.session_id = faults.session_id
    where
        faults.is_unfair and faults.flag != coalesce(sessions.end_reason, '')
        and (faults.flag != 'ungraded' or not sessions.counted_success)
),

errors as (
    select
        session_id,
        'unrecovered_error' as cause,
        case when kind = 'TOOL' then name else kind || ': ' || name end as tool,
        program as argument,
        cast(null as string) as expected,
        error as actual,
        position
    from {{ ref('int_spans__unrecovered') }}
    where session_id in (select sessions.session_id from sessions)
),

-- A reward and its parts only repeat the verdict.
checks as (
    select
        *,
        subject_id as session_id,
        {{ words_in_name('name') }} as words,
        subject_id in (select tests.session_id from {{ ref('int_tests') }} as tests) as has_tests
    from {{ ref('int_scores') }}
    where
        value = 0 and lower(name) not like 'reward%'
        and subject_id in (select sessions.session_id from sessions)
),

failed_checks as (
    select
        session_id,
        case
            when words like '% communicat%' then 'not_communicated'
            when words like '% assert%' then 'failed_assertion'
            when has_tests then null
            when {{ has_match('words', ' tests? (pass(ed)? )?$') }} then 'failed_test'
        end as cause,
        cast(null as string) as tool,
        case when words not like '% communicat%' then name end as argument,
        left(criterion, 500) as expected,
        left(explanation, 500) as actual,
        cast(null as bigint) as position
    from checks
),

reports as (
    select
        session_id,
        'too_few_reports' as cause,
        cast(null as string) as tool,
        cast(null as string) as argument,
        cast(min_reports as string) as expected,
        cast(report_count as string) as actual,
        cast(null as bigint) as position
    from {{ ref('int_sessions__in_runs') }}
    where report_count < min_reports
),

answers as (
    select
        session_id,
        'wrong_answer' as cause,
        cast(null as string) as tool,
        miss_reason as argument,
        left(actual_answer, 500) as expected,
        left(predicted_answer, 500) as actual,
        cast(null as bigint) as position
    from {{ ref('int_answers') }}
    where
        not is_correct
        and session_id in (
            select sessions.session_id from sessions
            where not sessions.answer_is_correct
        )
)

select * from endings
union all
select * from faults
union all
select * from errors
union all
select * from failed_checks
where cause is not null
union all
select * from reports
union all
select * from answers
