-- Each session's verdict, as its log or a score gives it.

with sessions as (
    select
        *,
        max(score) over (partition by benchmark, score_name) > 1 + 1e-6 as is_on_long_scale
    from {{ ref('int_sessions__in_runs') }}
),

settings as (
    select * from {{ ref('stg_raw__settings') }}
),

-- The score that traces.verdict names: the latest of the whole session, else of a span.
named_scores as (
    select
        scores.subject_id,
        scores.name,
        scores.value,
        scores.value >= coalesce(settings.pass_score, 1) - 1e-6 as verdict,
        row_number() over (
            partition by scores.subject_id
            order by
                scores.span_id is not null asc, scores.scored_at desc nulls last, scores.path desc,
                scores.row_index desc
        ) as preference
    from {{ ref('int_scores') }} as scores
    inner join settings on scores.name = settings.verdict_score
    where scores.value is not null
),

chosen as (
    select
        sessions.*,
        ruled.subject_id is not null as is_ruled,
        ruled.verdict as ruled_verdict,
        coalesce(ruled.name, case when sessions.verdict is null then named_scores.name end)
            as chosen_name,
        case when ruled.subject_id is null then named_scores.value else ruled.value end
            as chosen_value,
        named_scores.verdict as named_verdict,
        settings.pass_score is null as has_no_bar
    from sessions
    cross join settings
    left join {{ ref('int_subjects__verdicts') }} as ruled on sessions.session_id = ruled.subject_id
    left join named_scores
        on sessions.session_id = named_scores.subject_id and named_scores.preference = 1
)

select
    session_id,
    is_ruled,
    -- On a scale such as 1 to 5, the default bar of 1 would make every session a success.
    case
        when is_ruled then ruled_verdict
        when is_on_long_scale and has_no_bar and score is not null then null
        else coalesce(verdict, named_verdict)
    end as verdict,
    case when chosen_name is null then verdict_basis else 'score' end as verdict_basis,
    case when chosen_name is null then score else chosen_value end as score,
    coalesce(chosen_name, score_name) as score_name,
    not is_ruled and has_no_bar and round(coalesce(score, chosen_value), 6) not in (0, 1)
        as is_graded
from chosen
