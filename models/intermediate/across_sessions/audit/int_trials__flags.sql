-- One row for each trial and flag. A trial is a session, or an answer that has none.

with repeated_runs as (
    select distinct run from {{ ref('int_answers') }}
    where not is_counted
),

-- Long answers would be slow to sort, and only a run that has several attempts compares them.
digested as (
    select
        answers.*,
        case
            when repeated_runs.run is not null then md5(coalesce(answers.predicted_answer, ''))
        end as answer_digest
    from {{ ref('int_answers') }} as answers
    left join repeated_runs on answers.run = repeated_runs.run
),

answers as (
    select
        *,
        first_value(answer_digest) over counted_first as counted_digest,
        first_value(started_at) over counted_first as counted_start,
        first_value(line) over counted_first as counted_line,
        first_value(path) over counted_first as counted_path,
        count(is_correct) over (partition by run) > 0 as run_has_verdicts,
        count(total_tokens) over (partition by run) > 0 and total_tokens is null as lacks_tokens,
        count(cost_usd) over (partition by run) > 0 and cost_usd is null as lacks_cost
    from digested
    window counted_first as (partition by run, task_id, trial order by is_counted desc, attempt asc)
),

flags as (
    select
        session_id as trial_id,
        flag,
        evidence,
        is_unfair
    from {{ ref('int_sessions__faults') }}
    union all
    select
        answer_id as trial_id,
        flag,
        evidence,
        true as is_unfair
    from {{ ref('int_answers__faults') }}
    where not is_from_session
    union all
    select
        answer_id as trial_id,
        'ungraded' as flag,
        unscored_reason || '.' as evidence,
        true as is_unfair
    from answers
    where
        is_counted and is_correct is null and session_id is null
        and (
            run_has_verdicts
            or answer_id not in (select scores.subject_id from {{ ref('int_scores') }} as scores)
        )
        and answer_id not in (
            select faults.answer_id from {{ ref('int_answers__faults') }} as faults
        )
    union all
    select
        answer_id as trial_id,
        -- Another attempt may well give the same answer, so a copy must show in its time or place.
        case
            when
                answer_digest = counted_digest
                and (started_at = counted_start or path != counted_path)
                then 'duplicate'
            else 'superseded'
        end as flag,
        'The answer that counts is at ' || concat_ws(':', counted_path, counted_line) || '.'
            as evidence,
        false as is_unfair
    from answers
    where not is_counted
    union all
    select
        answer_id as trial_id,
        'no_usage' as flag,
        concat(
            'It has no ', case when lacks_tokens then 'tokens' else 'cost' end,
            ', though other trials of its run have.'
        ) as evidence,
        false as is_unfair
    from answers
    where is_counted and session_id is null and (lacks_tokens or lacks_cost)
    union all
    select
        session_id as trial_id,
        flag,
        evidence,
        false as is_unfair
    from {{ ref('int_sessions__evidence') }}
    where flag in ('duplicate', 'superseded', 'lost')
    union all
    select
        trial_id,
        'duplicate' as flag,
        evidence,
        false as is_unfair
    from {{ ref('int_trials__repeats') }}
    union all
    select
        session_id as trial_id,
        flag,
        evidence,
        false as is_unfair
    from {{ ref('int_sessions__gaps') }}
)

select
    trial_id,
    flag,
    max(evidence) as evidence,
    bool_or(is_unfair) as is_unfair
from flags
group by trial_id, flag
