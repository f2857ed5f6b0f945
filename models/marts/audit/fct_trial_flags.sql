with trials as (
    select
        session_id as trial_id,
        run,
        session_id,
        session as name,
        task_id,
        trial,
        path,
        line,
        true as is_counted,
        counted_success is not null as is_in_rate
    from {{ ref('int_sessions') }}
    union all
    select
        answer_id as trial_id,
        run,
        session_id,
        task_id as name,
        task_id,
        trial,
        path,
        line,
        is_counted,
        is_counted and is_correct is not null as is_in_rate
    from {{ ref('int_answers') }}
    -- A session's own answer has its id.
    where answer_id is distinct from session_id
),

-- A copy or a replaced attempt is in no run, so it is listed under the trial that counts instead.
left_out as (
    select
        uncounted.trial_id,
        uncounted.flag,
        uncounted.original_id,
        count(parts.session_id) > 0 as is_session,
        coalesce(min(parts.path), min(rows_of_answers.path)) as path,
        coalesce(min(parts.line), min(rows_of_answers.line)) as line
    from {{ ref('int_trials__uncounted') }} as uncounted
    left join {{ ref('int_sessions__parts') }} as parts on uncounted.trial_id = parts.session_id
    left join {{ ref('stg_raw__answers') }} as rows_of_answers
        on uncounted.trial_id = rows_of_answers.answer_id
    group by uncounted.trial_id, uncounted.flag, uncounted.original_id
),

listed as (
    select
        trials.run,
        flags.flag,
        trials.trial_id,
        trials.session_id,
        trials.name,
        trials.task_id,
        trials.trial,
        trials.is_counted,
        trials.is_in_rate,
        flags.is_unfair,
        flags.evidence,
        trials.path,
        trials.line
    from {{ ref('int_trials__flags') }} as flags
    inner join trials on flags.trial_id = trials.trial_id
    union all
    select
        originals.run,
        left_out.flag,
        left_out.trial_id,
        originals.session_id,
        originals.name,
        originals.task_id,
        originals.trial,
        false as is_counted,
        false as is_in_rate,
        false as is_unfair,
        case left_out.flag
            when 'duplicate' then 'It is a copy of the trial at '
            else 'The harness ran it again. The attempt that counts is at '
        end || concat_ws(':', originals.path, originals.line) || '.' as evidence,
        left_out.path,
        left_out.line
    from left_out
    inner join trials as originals on left_out.original_id = originals.trial_id
    -- The copy of a session that has an answer is one trial, and the copy of a report is none.
    where
        originals.trial_id = coalesce(originals.session_id, originals.trial_id)
        and (left_out.is_session or originals.session_id is null)
)

select
    runs.run,
    runs.project,
    runs.model,
    listed.flag,
    listed.trial_id,
    listed.session_id,
    listed.name,
    listed.task_id,
    listed.trial,
    listed.is_counted,
    listed.is_in_rate,
    listed.is_unfair,
    listed.evidence,
    listed.path,
    listed.line
from listed
inner join {{ ref('int_runs') }} as runs on listed.run = runs.run
