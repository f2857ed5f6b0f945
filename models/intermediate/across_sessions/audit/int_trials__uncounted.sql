-- The sessions and answers that are left out of their runs, each with the one that counts instead:
-- copies, and attempts that a harness replaced.

-- Each session that a harness may have run again, with the latest attempt at the same trial.
with attempts as (
    select
        session_id as trial_id,
        content_digest = first_value(content_digest) over same_trial as is_copy,
        first_value(session_id) over same_trial as original_id
    from {{ ref('stg_raw__sessions') }}
    where retry_key is not null
    window same_trial as (
        partition by {{ first_match('path', '^(.*/)') }}, retry_key
        order by started_at desc nulls last, path desc, line desc nulls last, session_id asc
    )
),

copies as (
    select
        trial_id,
        original_id
    from {{ ref('int_trials__copies') }}
    -- Between a folder's attempts, the order of the attempts decides.
    where
        not is_beside_original
        or original_id not in (
            select attempts.trial_id from attempts
            where attempts.trial_id != attempts.original_id
        )
    union all
    select
        trial_id,
        original_id
    from attempts
    where is_copy and trial_id != original_id
),

candidates as (
    select
        trial_id,
        original_id,
        'duplicate' as flag
    from copies
    union all
    select
        trial_id,
        original_id,
        'superseded' as flag
    from attempts
    where not is_copy
    union all
    -- A row that is both an answer and a session is left out as both.
    select
        answers.answer_id as trial_id,
        sessions.session_id as original_id,
        'duplicate' as flag
    from {{ ref('stg_raw__answers') }} as answers
    inner join {{ ref('stg_raw__sessions') }} as sessions
        on answers.trace_id = sessions.session_key and answers.path = sessions.path
    inner join copies on sessions.session_id = copies.trial_id
    where answers.answer_id not in (select others.trial_id from copies as others)
),

left_out as (
    select
        trial_id,
        min(original_id) as original_id,
        min(flag) as flag
    from candidates
    group by trial_id
)

-- A copy's original may itself have been replaced.
select
    left_out.trial_id,
    left_out.flag,
    coalesce(originals.original_id, left_out.original_id) as original_id
from left_out
left join left_out as originals on left_out.original_id = originals.trial_id
