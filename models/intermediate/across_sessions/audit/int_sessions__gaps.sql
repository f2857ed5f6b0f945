-- Each sign that a session's record is incomplete: spans were lost, or usage was not logged.

with sessions as (
    select
        *,
        count(total_tokens) over (partition by run) > 0 as run_has_tokens,
        count(cost_usd) over (partition by run) > 0 as run_has_cost
    from {{ ref('int_sessions') }}
),

orphans as (
    select
        session_id,
        count(*) as spans
    from {{ ref('int_spans__arranged') }}
    where depth = 0 and parent_span_id is not null
    group by session_id
),

lossy_recordings as (
    select {{ replace_matches('path', '[.]lost$', '') }} as recording
    from {{ ref('stg_raw__files') }}
    where is_recorded and path like '%.lost'
),

gaps as (
    select
        session_id,
        'lost' as flag,
        concat(spans, ' span(s) name a parent that is in no file.') as evidence
    from orphans
    union all
    select
        sessions.session_id,
        'lost' as flag,
        'Its recording lost spans, which may be its own.' as evidence
    from sessions
    inner join lossy_recordings
        on
            {{ replace_matches('sessions.path', '-[0-9]+[.]jsonl$', '') }}
            = lossy_recordings.recording
    union all
    select
        sessions.session_id,
        'no_usage' as flag,
        case
            when totals.calls_without_tokens > 0
                then concat(
                    totals.calls_without_tokens, ' of its ', sessions.llm_calls,
                    ' model call(s) have no tokens.'
                )
            -- Where no call was made, nothing was used.
            when totals.working_llm_calls = 0 or sessions.unfair_flag = 'agent_never_ran' then null
            when sessions.run_has_tokens and sessions.total_tokens is null
                then 'It has no tokens, though other trials of its run have.'
            when
                sessions.run_has_cost and sessions.cost_usd is null
                and coalesce(sessions.total_tokens, 1) > 0
                then concat_ws(
                    ' ', 'It has no cost, though other trials of its run have.',
                    totals.unpriced_reason
                )
        end as evidence
    from sessions
    left join {{ ref('int_sessions__totals') }} as totals on sessions.session_id = totals.session_id
)

select * from gaps
where evidence is not null
