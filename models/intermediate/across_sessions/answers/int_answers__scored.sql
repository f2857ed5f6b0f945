with settings as (
    select * from {{ ref('stg_raw__settings') }}
),

answers as (
    select
        answers.answer_id,
        answers.dataset,
        {{ masked_as_in('answers.predicted_answer', 'answers.actual_answer') }} as predicted_answer,
        case
            when answers.is_answer_known
                then {{ masked_as_in('answers.actual_answer', 'answers.predicted_answer') }}
        end as actual_answer
    from {{ ref('int_answers__with_truth') }} as answers
    cross join settings
),

dataset_rules as (
    select * from {{ ref('stg_raw__dataset_rules') }}
),

-- Engines lower-case and match patterns differently from Python, so a function normalises.
stripped as (
    select
        answers.answer_id,
        answers.predicted_answer,
        answers.actual_answer,
        coalesce(dataset_rules.correct_by, settings.correct_by, 'gaia_correct') as correct_by,
        {{ is_not_blank('answers.predicted_answer') }} as has_answer,
        normalize_text(
            coalesce(answers.predicted_answer, ''), settings.replacements,
            settings.deleted_characters
        ) as bare_answer,
        normalize_text(answers.actual_answer, settings.replacements, settings.deleted_characters)
            as bare_truth
    from answers
    cross join settings
    left join dataset_rules on answers.dataset = dataset_rules.dataset
),

-- A truth such as "..." would match anything once stripped, so both keep their punctuation.
normalized as (
    select
        *,
        case
            when bare_truth = '' then normalize_text(coalesce(predicted_answer, ''), '[]', '')
            else bare_answer
        end as normalized_answer,
        case
            when bare_truth = '' then normalize_text(actual_answer, '[]', '')
            else bare_truth
        end as normalized_truth
    from stripped
),

scored as (
    select
        *,
        case
            when actual_answer is not null then has_answer and normalized_answer = normalized_truth
        end as exact_match,
        case
            when actual_answer is null then null
            when has_answer then similarity(normalized_answer, normalized_truth)
            else 0
        end as similarity_score,
        case
            when actual_answer is not null
                then has_answer and contains(normalized_answer, normalized_truth)
        end as contains_answer,
        gaia_verdict(coalesce(predicted_answer, ''), actual_answer) as gaia_correct
    from normalized
)

select
    answer_id,
    has_answer,
    gives_up(coalesce({{ both_ends('predicted_answer', 400, 400) }}, '')) as gives_up,
    actual_answer as compared_truth,
    normalized_answer,
    normalized_truth,
    exact_match,
    similarity_score,
    contains_answer,
    gaia_correct,
    correct_by,
    case correct_by
        when 'exact_match' then exact_match
        when 'contains_answer' then contains_answer
        else gaia_correct
    end as is_correct
from scored
