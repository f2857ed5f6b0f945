-- The sessions that were never fairly run or never graded, each with the first flag that fits.

{% set flags = ['agent_never_ran', 'grader_never_ran', 'infrastructure', 'ungraded'] %}

with evidence as (
    select
        {%- for flag in flags %}
            min(evidence) filter (where flag = '{{ flag }}') as {{ flag }},
        {%- endfor %}
        session_id
    from {{ ref('int_sessions__evidence') }}
    group by session_id
),

scored as (
    select distinct subject_id from {{ ref('int_scores') }}
),

sessions as (
    select
        {%- for flag in flags %}
            evidence.{{ flag }},
        {%- endfor %}
        outcomes.session_id,
        outcomes.end_reason,
        outcomes.end_detail,
        coalesce(outcomes.is_success, false) as has_succeeded,
        coalesce({{ is_unfinished('outcomes.end_reason') }}, false) as is_unfinished,
        coalesce(totals.working_llm_calls > 0 or totals.total_tokens > 0, false) as has_worked,
        case
            when outcomes.is_success is not null
                then evidence.ungraded is not null and not (named.has_grade or outcomes.is_success)
            -- A log that is of no task, or that has a score in place of a verdict, wants no grade.
            else
                evidence.ungraded is not null
                or count(outcomes.is_success) over (partition by outcomes.run) > 0
                or (
                    outcomes.task_id is not null and outcomes.deciding_score is null
                    and scored.subject_id is null
                )
        end as is_ungraded
    from {{ ref('int_sessions__outcomes') }} as outcomes
    inner join {{ ref('int_sessions__named') }} as named on outcomes.session_id = named.session_id
    left join evidence on outcomes.session_id = evidence.session_id
    left join scored on outcomes.session_id = scored.subject_id
    left join {{ ref('int_sessions__totals') }} as totals on outcomes.session_id = totals.session_id
),

-- A success shows that the agent and the grader both ran, whatever a log seems to say.
flagged as (
    select
        *,
        case
            when agent_never_ran is not null and not (has_succeeded or has_worked)
                then 'agent_never_ran'
            when grader_never_ran is not null and not has_succeeded then 'grader_never_ran'
            when end_reason = 'infrastructure' or infrastructure is not null then 'infrastructure'
            when is_ungraded then 'ungraded'
        end as flag
    from sessions
)

select
    session_id,
    flag,
    case flag
        when 'agent_never_ran' then agent_never_ran
        when 'grader_never_ran' then grader_never_ran
        when 'infrastructure'
            then coalesce(
                infrastructure, 'It ended with ' || end_detail || '.',
                'Its log says that the infrastructure failed.'
            )
        else coalesce(
            ungraded,
            case when is_unfinished then 'It crashed or hit a limit before it was graded.' end,
            'No file gives it a verdict.'
        )
    end as evidence,
    -- An agent that crashed or ran out of steps had its fair chance, graded or not.
    flag != 'ungraded' or not is_unfinished as is_unfair
from flagged
where flag is not null
