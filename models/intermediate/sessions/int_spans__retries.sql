with calls as (
    select
        *,
        -- Calls asked for in one turn are parallel, even if they were run one after another.
        coalesce(turn, started_us, position) as starts,
        coalesce(turn, ended_us, last_position + 1) as ends,
        infers_retries and kind in ('TOOL', 'LLM') as may_be_inferred
    from {{ ref('int_spans__calls') }}
    where not repeats_parent
),

-- Only what failed or is marked somewhere in the session can take part in a retry.
troubled as (
    select distinct
        session_id,
        agent,
        kind,
        name
    from calls
    where is_marked_retry or (is_failed and may_be_inferred)
),

linked as (
    select
        session_id,
        link_retries({{ collect_rows([
            'span_id', 'parent_span_id', 'position', 'agent', 'kind', 'name', 'starts', 'ends',
            'is_failed', 'is_marked_retry', 'marked_attempt', 'may_be_inferred'
        ]) }}) as retries
    from calls
    inner join troubled using (session_id, agent, kind, name)
    group by session_id
),

retries as (
    select
        session_id,
        {{ each('retries') }} as retry
    from linked
)

select
    session_id,
    retries.retry.span_id,
    retries.retry.retried_span_id,
    retries.retry.attempt as retry_attempt,
    retries.retry.basis as retry_basis
from retries
