-- The subjects whose verdict is a score. One that lacks the score has no verdict.

with scored as (
    select
        subjects.subject_id,
        subjects.answer_id,
        rules.score as name,
        rules.lowest,
        rules.highest,
        {{ subject_mean('scores.value', 'scores.span_id') }} as value,
        bool_and(array_contains(rules.labels, lower(scores.label)))
        filter (where {{ item_count('rules.labels') }} > 0 and scores.label is not null)
            as has_passing_label
    from {{ ref('int_subjects') }} as subjects
    inner join {{ ref('int_benchmarks__verdict_rules') }} as rules
        on subjects.benchmark = rules.benchmark
    left join {{ ref('int_scores') }} as scores
        on subjects.subject_id = scores.subject_id and rules.score = scores.name
    group by subjects.subject_id, subjects.answer_id, rules.score, rules.lowest, rules.highest
)

select
    subject_id,
    answer_id,
    name,
    value,
    coalesce(
        has_passing_label,
        case
            when coalesce(lowest, highest) is not null
                then
                    value between coalesce(lowest - 1e-9, value) and coalesce(highest + 1e-9, value)
        end
    ) as verdict
from scored
