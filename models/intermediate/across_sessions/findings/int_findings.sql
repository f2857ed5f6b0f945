-- Findings with their places, and in order: the earliest decisive one first.

{% set results = [
    'ungraded', 'no_source_change', 'patch_not_applied', 'broke_tests', 'partly_fixed', 'not_fixed',
    'gave_up', 'found_nothing'
] %}

with findings as (
    select
        findings.*,
        {{ is_unfinished('findings.cause') }} or findings.cause = 'infrastructure' as is_ending,
        nullif(array_position({{ text_array(results) }}, findings.cause), 0) as result_order,
        findings.cause = 'missing_action' and findings.position is null
        and coalesce(last_tool.is_handover, false) as was_handed_over,
        totals.runs_commands,
        ends.last_tool,
        ends.last_call_position,
        ends.last_reply_position,
        ends.last_position
    from {{ ref('int_findings__weighed') }} as findings
    left join {{ ref('int_sessions__last_steps') }} as ends on findings.session_id = ends.session_id
    left join {{ ref('int_sessions__totals') }} as totals on findings.session_id = totals.session_id
    left join {{ ref('int_tools') }} as last_tool on ends.last_tool = last_tool.tool
),

-- What has no place of its own points to where the session gave up, or to its last reply.
placed as (
    select
        *,
        case
            when was_handed_over then last_call_position
            else coalesce(position, last_reply_position)
        end as span_position,
        case
            when was_handed_over then last_call_position
            else coalesce(position, last_position + 1)
        end as moment,
        case
            when {{ never_ran('cause') }} then 0
            when result_order is not null then 2
            -- Most sessions that write code or search leave some error behind, successes too.
            when
                cause = 'unrecovered_error'
                and (runs_commands or count(result_order) over session > 0)
                then 3
            when is_common_limit and count(result_order) over session > 0 then 3
            when is_ending or is_write then 1
            when tool is not null then 3
            else 4
        end as tier
    from findings
    window session as (partition by session_id)
)

select
    placed.session_id,
    placed.is_muted,
    row_number() over (
        partition by placed.session_id, placed.is_muted
        order by
            placed.tier asc, placed.result_order asc nulls last, placed.moment asc nulls last,
            placed.is_ending desc, placed.cause asc, placed.tool asc nulls last,
            placed.argument asc nulls last, placed.expected asc nulls last,
            placed.actual asc nulls last
    ) as rank,
    placed.cause,
    placed.basis,
    placed.tool,
    placed.argument,
    placed.expected,
    placed.actual,
    spans.span_id,
    case
        when placed.cause in ('unrecovered_error', 'crashed', 'found_nothing')
            then messages.result_index
        else messages.call_index
    end as message_index,
    placed.peer_session_id,
    case when placed.was_handed_over then placed.last_tool end as handover_tool
from placed
left join {{ ref('int_spans') }} as spans
    on placed.session_id = spans.session_id and placed.span_position = spans.position
left join {{ ref('int_spans__messages') }} as messages
    on placed.session_id = messages.session_id and placed.span_position = messages.position
