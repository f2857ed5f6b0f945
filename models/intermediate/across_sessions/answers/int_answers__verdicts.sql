-- The answers that no rule of matching judges: the score that the settings name does, or the
-- verdicts in the run's own rows, or nothing.

with answers as (
    select
        answers.answer_id,
        answers.benchmark,
        scores.correct_by as rule_name,
        judging.judged_by,
        judging.is_answer_known,
        judging.is_answer_known and not scores.has_answer as is_blank,
        scores.gives_up,
        rules.score as score_name,
        verdicts.verdict,
        own.verdict as stated_verdict
    from {{ ref('int_answers__with_truth') }} as answers
    inner join {{ ref('int_answers__scored') }} as scores on answers.answer_id = scores.answer_id
    inner join {{ ref('int_runs__judging') }} as judging on answers.run = judging.run
    left join {{ ref('int_answers__own_verdicts') }} as own on answers.answer_id = own.answer_id
    left join {{ ref('int_benchmarks__verdict_rules') }} as rules
        on answers.benchmark = rules.benchmark
    left join {{ ref('int_subjects__verdicts') }} as verdicts
        on answers.answer_id = verdicts.answer_id
    where rules.score is not null or judging.judged_by in ('own_verdict', 'nothing')
),

-- A judge has nothing to say of a missing answer, which is wrong all the same.
judged as (
    select
        *,
        case
            when score_name is not null then coalesce(verdict, case when is_blank then false end)
            when judged_by = 'own_verdict'
                then coalesce(stated_verdict, case when is_blank then false end)
        end as is_correct
    from answers
)

select
    answer_id,
    benchmark as dataset,
    is_correct,
    case
        when score_name is not null then 'score'
        when judged_by = 'own_verdict' then 'own_verdict'
        else rule_name
    end as correct_by,
    case
        when is_correct is not null then null
        when score_name is not null then 'It has no score ''' || score_name || ''''
        when judged_by = 'own_verdict' then 'It has no verdict'
        when is_answer_known then 'Its run is prose, which matching cannot judge'
        else 'Its table has no certain column of answers'
    end as unscored_reason,
    case when is_blank then 'no_answer' when gives_up then 'gave_up' else 'wrong' end
        as miss_reason
from judged
