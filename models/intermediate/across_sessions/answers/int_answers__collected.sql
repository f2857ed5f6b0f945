-- Answers from files, and those that traces carry, each with its run and its session.

with file_rows as (
    select
        *,
        -- In a folder of per-task files, one that crashed may hold only its siblings' truth key.
        coalesce(answer_key = max(truth_key) over (partition by run_source), false)
        or coalesce(answer_key = min(truth_key) over (partition by run_source), false)
            as holds_only_truth
    from {{ ref('int_answers__distinct') }}
),

runs as (
    select * from {{ ref('int_runs__named') }}
),

sessions as (
    select * from {{ ref('int_sessions__named') }}
),

session_keys as (
    select distinct
        parts.session_key,
        sessions.session_id,
        sessions.started_at
    from {{ ref('int_sessions__parts') }} as parts
    inner join sessions on parts.session_id = sessions.session_id
),

from_files as (
    select
        file_rows.answer_id,
        runs.run,
        file_rows.path,
        file_rows.line,
        file_rows.row_index,
        file_rows.task_id,
        file_rows.trial,
        nullif(concat_ws(
            '|', case when runs.is_pooled then file_rows.run_source end, file_rows.sample_label
        ), '') as repetition,
        file_rows.question,
        file_rows.level,
        case when not file_rows.holds_only_truth then file_rows.predicted_answer end
            as predicted_answer,
        case
            when file_rows.holds_only_truth then file_rows.predicted_answer
            else file_rows.row_truth
        end as row_truth,
        file_rows.answer_kind,
        case
            when file_rows.is_own_task then row_number() over (
                partition by runs.run, file_rows.path, file_rows.trial, md5(file_rows.question)
                order by file_rows.row_truth asc nulls last, file_rows.row_index asc
            )
        end as question_number,
        file_rows.trace_id,
        coalesce(by_key.session_id, by_trace.session_id) as session_id,
        coalesce(file_rows.started_at, by_key.started_at, by_trace.started_at) as started_at
    from file_rows
    inner join runs
        on
            file_rows.run_name = runs.run_name
            and file_rows.run_source = runs.run_source
            and file_rows.project is not distinct from runs.given_project
            and file_rows.model is not distinct from runs.given_model
            and file_rows.split_value is not distinct from runs.given_split_value
    left join session_keys as by_key on file_rows.trace_id = by_key.session_key
    left join session_keys as by_trace on file_rows.trace_key = by_trace.session_key
),

unlinked_sessions as (
    select
        sessions.*,
        count(sessions.predicted_answer) over (partition by sessions.run) > 0 as run_has_answers
    from sessions
    inner join {{ ref('int_sessions__endings') }} as endings
        on sessions.session_id = endings.session_id
    where
        sessions.task_id is not null
        and (
            sessions.predicted_answer is not null
            or coalesce(endings.end_reason, '') != 'infrastructure'
        )
        and not exists (
            select 1 from from_files
            where from_files.session_id = sessions.session_id
        )
),

-- Each session is a trial. One that gave no answer, where its neighbours did, answered nothing.
from_sessions as (
    select
        session_id as answer_id,
        run,
        path,
        line,
        0 as row_index,
        task_id,
        logged_trial as trial,
        coalesce(cast(started_at as string), '') || session_id as repetition,
        question,
        cast(null as string) as level,
        predicted_answer,
        cast(null as string) as row_truth,
        'submission' as answer_kind,
        cast(null as bigint) as question_number,
        session as trace_id,
        session_id,
        started_at
    from unlinked_sessions
    where run_has_answers
)

select * from from_files
union all
select * from from_sessions
