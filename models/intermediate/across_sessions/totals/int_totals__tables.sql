-- Each total in a table's summary, beside ours for the rows that it sums up. Ours covers all those
-- rows, whatever the settings narrow them to or make their verdict.

with stated as (
    select * from {{ ref('stg_raw__totals') }}
    where session_id is null and run_source is null
),

summed_rows as (
    select
        stated.*,
        answers.run,
        case
            when stated.measure = 'answers' then 1
            when stated.measure = 'total_tokens' then written.total_tokens
            when stated.measure = 'cost_usd' then written.cost_usd
            when stated.measure = 'mean_score' then marks.value
            when judging.judged_by = 'own_verdict'
                then cast(coalesce(own.verdict, false) as int)
            when judging.judged_by = 'rule' then cast(scores.is_correct as int)
        end as figure
    from stated
    inner join {{ ref('stg_raw__answers') }} as written
        on
            stated.path = written.path
            and (stated.part is null or stated.part in (written.model, written.split_value))
    inner join {{ ref('int_answers__with_truth') }} as answers
        on written.answer_id = answers.answer_id
    inner join {{ ref('int_answers__scored') }} as scores on written.answer_id = scores.answer_id
    inner join {{ ref('int_runs__judging') }} as judging on answers.run = judging.run
    left join {{ ref('int_answers__own_verdicts') }} as own on written.answer_id = own.answer_id
    left join {{ ref('stg_raw__scores') }} as marks
        on written.answer_id = marks.answer_id and stated.score_name = marks.name
    where
        stated.measure in ('answers', 'correct', 'accuracy', 'total_tokens', 'cost_usd')
        or stated.score_name is not null
)

select
    min(run) as run,
    path,
    coalesce('mean ' || score_name, measure) as measure,
    min(stated) as stated,
    case when measure in ('accuracy', 'mean_score') then avg(figure) else sum(figure) end
        as computed,
    max(tolerance) as tolerance,
    min(reason) as reason
from summed_rows
group by path, measure, part, score_name
