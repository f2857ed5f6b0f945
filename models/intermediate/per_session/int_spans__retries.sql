with spans as (
    select * from {{ changed(ref('int_spans__calls')) }}
    where not repeats_parent and not is_twin and (kind != 'LLM' or is_llm_call)
),

sessions as (
    select * from {{ ref('int_sessions__merged') }}
),

-- Only what failed or is marked somewhere in the session can take part in a retry.
failed_or_marked as (
    select distinct
        spans.session_id,
        spans.agent,
        spans.kind,
        spans.name,
        not sessions.has_retry_marks and spans.kind in ('TOOL', 'LLM') as may_be_inferred,
        spans.is_marked_retry,
        spans.error_type = 'NonZeroExit' or spans.program is not null as is_command
    from spans
    inner join sessions on spans.session_id = sessions.session_id
    where spans.is_marked_retry or spans.is_failed
),

candidates as (
    select
        session_id,
        agent,
        kind,
        name,
        bool_or(may_be_inferred) as may_be_inferred,
        bool_or(is_marked_retry) as has_marks,
        bool_or(is_command) and not bool_or(is_marked_retry) as runs_commands
    from failed_or_marked
    where is_marked_retry or may_be_inferred
    group by session_id, agent, kind, name
),

-- A failed tool's session brings all its tools' calls, since any of them may change something.
involved as (
    select
        spans.session_id,
        spans.span_id,
        spans.parent_span_id,
        spans.position,
        spans.agent,
        spans.kind,
        spans.name,
        spans.program,
        spans.may_write,
        spans.is_failed,
        spans.is_marked_retry,
        spans.marked_attempt,
        candidates.may_be_inferred,
        candidates.has_marks,
        -- After a command fails, only the same command is a retry. An editor that shows a file
        -- doesn't retry an edit.
        case
            when candidates.runs_commands then spans.name || md5(coalesce(spans.call_arguments, ''))
            when spans.may_write and not candidates.has_marks then spans.name || ' writes'
            else spans.name
        end as action,
        -- Calls asked for in one turn are parallel, even if they were run one after another.
        coalesce(spans.turn, {{ microseconds('spans.started_at') }}, spans.position) as starts,
        coalesce(
            spans.turn,
            {{ microseconds('spans.started_at') }}
            + cast(round(greatest(coalesce(spans.measured_ms, 0), 0) * 1000) as bigint),
            spans.last_position + 1
        ) as ends
    from spans
    left join candidates using (session_id, agent, kind, name)
    where
        spans.session_id in (select known.session_id from candidates as known)
        and (candidates.session_id is not null or spans.kind = 'TOOL')
),

changes as (
    {{ with_changes('involved', ref('stg_raw__settings')) }}
),

-- Calls with a change between them get different names, so that one is no retry of the other.
calls as (
    select
        *,
        case
            when kind != 'TOOL' or has_marks then action
            else
                action || '#' || (
                    sum(changes) over (partition by session_id order by starts, position)
                    - sum(changes) over (partition by session_id, action order by starts, position)
                )
        end as call_name
    from changes
),

linked as (
    select
        session_id,
        link_retries({{ collect_rows([
            'span_id', 'parent_span_id', 'position', 'agent', 'kind', 'call_name', 'starts', 'ends',
            'is_failed', 'is_marked_retry', 'marked_attempt', 'may_be_inferred'
        ]) }}) as retries
    from calls
    where may_be_inferred is not null
    group by session_id
),

retries as (
    select
        session_id,
        {{ each('retries') }} as retry
    from linked
),

-- A row for each retry, and one for each call that was retried.
retries_and_originals as (
    select
        session_id,
        retries.retry.span_id,
        retries.retry.retried_span_id,
        retries.retry.attempt,
        retries.retry.basis
    from retries
    union all
    select
        session_id,
        retries.retry.retried_span_id as span_id,
        cast(null as string) as retried_span_id,
        cast(null as bigint) as attempt,
        cast(null as string) as basis
    from retries
    where retries.retry.retried_span_id is not null
)

select
    session_id,
    span_id,
    count(basis) > 0 as is_retry,
    count(basis) < count(*) as was_retried,
    max(retried_span_id) as retried_span_id,
    max(attempt) as retry_attempt,
    max(basis) as retry_basis
from retries_and_originals
group by session_id, span_id
