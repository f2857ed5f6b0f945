-- What each file says of each session and answer, as a digest that its copies share. Answers have a
-- row only where another file can be a copy of theirs.

-- Rows that hold only scores are told apart by those.
with marks as (
    select
        answer_id,
        {{ distinct_values("concat_ws('=', name, value, label)") }} as marks
    from {{ ref('stg_raw__scores') }}
    where answer_id is not null
    group by answer_id
),

members as (
    select
        coalesce(split_sessions.session_id, sessions.session_id) as trial_id,
        sessions.path,
        sessions.line,
        sessions.run_name,
        sessions.run_source,
        sessions.is_pooled,
        sessions.is_named_by_task,
        sessions.wider_source,
        sessions.content_digest as digest,
        sessions.has_clock
    from {{ ref('stg_raw__sessions') }} as sessions
    left join {{ ref('int_sessions__split') }} as split_sessions
        on sessions.session_id = split_sessions.part_id
    where sessions.content_digest is not null
    union all
    select
        answers.answer_id as trial_id,
        answers.path,
        answers.line,
        answers.run_name,
        answers.run_source,
        answers.is_pooled,
        answers.is_named_by_task,
        answers.wider_source,
        md5(concat_ws(
            '|', answers.row_index, replace(answers.task_id, files.copy_mark, ''), answers.question,
            answers.trial, answers.sample_label, answers.model, answers.predicted_answer,
            answers.started_at, answers.split_value, answers.stated_verdict, answers.duration_ms,
            answers.total_tokens, answers.cost_usd, marks.marks
        )) as digest,
        -- A row's time may be that of its task, which every run of it repeats.
        false as has_clock
    from {{ ref('int_answers__rows') }} as answers
    inner join {{ ref('stg_raw__files') }} as files on answers.path = files.path
    left join marks on answers.answer_id = marks.answer_id
    where
        answers.is_pooled or answers.path != answers.run_source
        or files.plain_path in (
            select copies.plain_path from {{ ref('stg_raw__files') }} as copies
            where copies.path != copies.plain_path
        )
)

select
    members.trial_id,
    members.path,
    members.line,
    members.digest,
    members.has_clock,
    files.plain_path,
    files.folders,
    case when members.is_pooled then members.run_name end as pool,
    case when members.is_named_by_task then members.wider_source else members.run_source end
        as place,
    members.path = members.run_source and not members.is_named_by_task as is_file
from members
inner join {{ ref('stg_raw__files') }} as files on members.path = files.path
