{# The findings that are muted, or those that are not, with their sessions' labels. #}
{% macro labelled_findings(findings, sessions, is_muted) -%}
    select
        sessions.run,
        sessions.project,
        sessions.model,
        findings.session_id,
        sessions.task_id,
        sessions.trial,
        findings.rank,
        findings.cause,
        findings.basis,
        findings.tool,
        findings.argument,
        findings.expected,
        findings.actual,
        findings.span_id,
        findings.message_index,
        findings.peer_session_id,
        findings.handover_tool
    from {{ findings }} as findings
    inner join {{ sessions }} as sessions on findings.session_id = sessions.session_id
    where {{ '' if is_muted else 'not ' }}findings.is_muted
{%- endmacro %}


{# How often each run's failures and successes have a finding of each kind, which `keys` define. #}
{% macro count_causes(findings, explanations, keys) -%}
    with sessions as (
        select * from {{ explanations }}
    ),

    found as (
        select
            session_id,
            {{ keys | join(', ') }},
            min(rank) = 1 as is_first,
            bool_or(rank = 1 and handover_tool is not null) as is_handover
        from {{ findings }}
        group by session_id, {{ keys | join(', ') }}
        union all
        select
            session_id,
            cause,
            {%- for key in keys[1:] %}
                cast(null as string) as {{ key }},
            {%- endfor %}
            true as is_first,
            false as is_handover
        from sessions
        where cause = 'unexplained'
    ),

    runs as (
        select
            run,
            count(*) filter (where not counted_success) as failures,
            count(*) filter (where counted_success) as successes
        from sessions
        group by run
    ),

    counts as (
        select
            sessions.run,
            sessions.project,
            sessions.model,
            {%- for key in keys %}
                found.{{ key }},
            {%- endfor %}
            count(*) filter (where not sessions.counted_success) as failed_sessions,
            count(*) filter (where sessions.counted_success) as successful_sessions,
            count(*) filter (where sessions.counted_success is null) as unjudged_sessions,
            count(*) filter (where not sessions.counted_success and found.is_first)
                as first_in_failures,
            count(*) filter (where not sessions.counted_success and found.is_handover) as handovers,
            count(*) filter (where not sessions.counted_success and sessions.compared_with is null)
                as failures_without_peer,
            coalesce(
                min(found.session_id) filter (where not sessions.counted_success and found.is_first),
                min(found.session_id) filter (where not sessions.counted_success),
                min(found.session_id)
            ) as example_session_id,
            count(*) filter (
                where not sessions.counted_success and found.is_first and sessions.failed_tests = 1
                and not ({{ tracemart.never_ran('found.cause') }} or found.cause = 'infrastructure')
            ) as missed_by_one_test
        from found
        inner join sessions on found.session_id = sessions.session_id
        group by sessions.run, sessions.project, sessions.model, found.{{ keys | join(', found.') }}
    )

    select
        {%- for column in [
            'run', 'project', 'model'
        ] + keys + [
            'failed_sessions', 'successful_sessions', 'unjudged_sessions', 'first_in_failures',
            'handovers', 'failures_without_peer', 'example_session_id'
        ] %}
            counts.{{ column }},
        {%- endfor %}
        runs.failures,
        runs.successes,
        {{ tracemart.ratio('counts.failed_sessions', 'runs.failures') }} as share_of_failures,
        {{ tracemart.ratio('counts.successful_sessions', 'runs.successes') }} as share_of_successes,
        counts.missed_by_one_test
    from counts
    inner join runs on counts.run = runs.run
{%- endmacro %}
