-- What judges each run's answers where the settings name no score: a rule of matching, the run's
-- own verdicts, or nothing. A script knows its benchmark's rule better than we do, so its verdicts
-- hold unless the user or the form of the files asks for ours.

{#- Chinese and Japanese have no spaces, and about two characters to a word. #}
{% set word = '[぀-鿿]{1,2}|[^\\s぀-鿿]+' %}
{% set most_words = 10 %}
{% set most_added_words = 3 %}
{% set share_of_prose = 0.34 %}

with answers as (
    select
        answers.*,
        own.verdict as own_verdict,
        own.is_chosen,
        coalesce(rules.correct_by, settings.correct_by) is not null
        or coalesce(answers.has_named_truth, false) as is_rule_asked_for
    from {{ ref('int_answers__with_truth') }} as answers
    cross join {{ ref('stg_raw__settings') }} as settings
    left join {{ ref('stg_raw__dataset_rules') }} as rules on answers.dataset = rules.dataset
    left join {{ ref('int_answers__own_verdicts') }} as own on answers.answer_id = own.answer_id
),

lengths as (
    select
        {% for text in ['predicted_answer', 'actual_answer'] %}
            case
                when
                    not is_rule_asked_for
                    and (answer_kind != 'submission' or own_verdict is not null)
                    then {{ item_count(all_matches('left(' ~ text ~ ', 500)', word)) }}
            end as {{ text }}_words,
        {% endfor %}
        answers.*
    from answers
),

runs as (
    select
        run,
        count(dataset) > 0 as has_truth,
        bool_and(is_answer_known) as is_answer_known,
        -- In a folder of per-task files, a crashed task's file says nothing of the others' form.
        coalesce(
            bool_and(is_rule_asked_for or answer_kind = 'submission')
            filter (where predicted_answer is not null),
            bool_and(is_rule_asked_for or answer_kind = 'submission')
        ) as asks_for_rule,
        coalesce(
            avg(cast(
                actual_answer_words > {{ most_words }}
                or (answer_kind = 'reply' or own_verdict is not null)
                and predicted_answer_words > actual_answer_words + {{ most_added_words }} as int
            )) > {{ share_of_prose }},
            false
        ) as is_prose,
        coalesce(bool_or(is_chosen), false) as is_verdict_chosen,
        count(own_verdict) > 0 as has_verdicts
    from lengths
    group by run
)

select
    run,
    has_verdicts,
    is_answer_known,
    is_prose,
    case
        when has_verdicts and (is_verdict_chosen or not asks_for_rule) then 'own_verdict'
        when has_truth and is_answer_known and not is_prose then 'rule'
        when has_verdicts then 'own_verdict'
        when has_truth then 'nothing'
    end as judged_by
from runs
