-- Why an answer missed, and why a pass may be luck. Nothing here changes a verdict.

{% set word = '-?\\p{N}+(?:[.,/:]\\p{N}+)*|\\p{L}+' %}
{% set number = '-?[0-9]+(?:\\.[0-9]+)?' %}
{% set quantity = '^[^\\p{L}\\p{N}]*[0-9][0-9.,_ ]*[^ 0-9]*[23]?(?: [^ 0-9]+[23]?)?$' %}
{% set short_list = '^[^ ,;]+(?: [^ ,;]+)?(?: ?[,;] ?[^ ,;]+(?: [^ ,;]+)?)+$' %}
{% set one_word = '^[^\\p{L}\\p{N}]*\\p{L}+[^\\p{L}\\p{N}]*$' %}
{% set prefix = 'final answer\\W*?[:=] ?' %}
{% set number_words = [
    'zero', 'one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten',
    'eleven', 'twelve'
] %}

with answers as (
    select
        scores.answer_id,
        scores.has_answer,
        scores.gives_up,
        {{ both_ends('answers.predicted_answer', 500, 2000) }} as predicted_answer,
        scores.exact_match,
        scores.similarity_score >= settings.near_miss_similarity as is_similar,
        scores.contains_answer,
        scores.gaia_correct,
        scores.is_correct,
        scores.compared_truth as actual_answer,
        normalize_text(answers.predicted_answer, '[]', '') as answer,
        normalize_text(scores.compared_truth, '[]', '') as truth
    from {{ ref('int_answers__with_truth') }} as answers
    inner join {{ ref('int_answers__scored') }} as scores on answers.answer_id = scores.answer_id
    cross join {{ ref('stg_raw__settings') }} as settings
    where scores.is_correct is not null
),

truths as (
    select
        *,
        {{ words_of('truth', word) }} as truth_words,
        array_sort({{ all_matches("replace(truth, ' ', '')", '[^,;]+') }}) as truth_items,
        case
            when {{ has_match('truth', quantity) }}
                then try_cast({{ first_match("replace(truth, ',', '')", number) }} as double)
        end as truth_value
    from answers
),

-- An answer may run to many pages, so each part is worked out only where it can matter.
parts as (
    select
        *,
        {{ words_of('passages_with(answer, truth_words)', word) }} as nearby_words,
        case
            when
                {{ has_match('answer', short_list) }}
                or {{ item_count('truth_items') }} > 1
                and length(replace(replace(replace(left(answer, 1000), ' ', ''), ',', ''), ';', ''))
                <= length({{ join_items('truth_items', "''") }})
                then array_sort({{ all_matches("replace(answer, ' ', '')", '[^,;]+') }})
        end as answer_items,
        case
            when exact_match or gaia_correct or is_similar
                then {{ numbers_in('answer', number) }} != {{ numbers_in('truth', number) }}
        end as has_other_numbers,
        case when {{ has_match('answer', quantity) }} then answer end as answer_quantity,
        case
            when {{ has_match('answer', one_word) }} then {{ first_match('answer', '\\p{L}+') }}
        end as answer_word,
        case
            when {{ has_match('answer', prefix) }}
                then {{ replace_matches('answer', '^.*' ~ prefix, '') }}
            else ''
        end as after_prefix
    from truths
),

findings as (
    select
        *,
        gaia_verdict(after_prefix, actual_answer) as is_right_after_prefix,
        trim(truth_words) != '' and contains(nearby_words, truth_words) as has_whole_truth,
        {{ item_count('truth_items') }} > 1 as is_list,
        case when answer_items = truth_items then {{ words_of('answer', word) }} != truth_words end
            as has_other_order,
        {{ has_match('answer', short_list) }}
        and {{ item_count('answer_items') }} > {{ item_count('truth_items') }} as is_longer_list,
        try_cast({{
            first_match(replace_matches('answer_quantity', '[, _]([0-9]{3})', '\\1'), number)
        }} as double) as answer_value,
        try_cast({{ first_match("replace(answer_quantity, ',', '.')", number) }} as double)
            as decimal_comma_value
    from parts
),

quantities as (
    select
        *,
        truth_value in (answer_value, decimal_comma_value)
        or round(answer_value / nullif(truth_value, 0), 9) in (1e-6, 1e-3, 1e3, 1e6)
        or (
            least(abs(answer_value), abs(truth_value)) < 1
            and round(answer_value / nullif(truth_value, 0), 9) in (1e-2, 1e2)
        )
        or truth_value + 1 = nullif(array_position({{ text_array(number_words) }}, answer_word), 0)
            as is_same_quantity
    from findings
)

select
    answer_id,
    case
        when is_correct then null
        when not has_answer then 'no_answer'
        when is_right_after_prefix then 'wrapped_in_prose'
        when gives_up then 'gave_up'
        when is_list and has_other_order then 'list_order'
        when is_same_quantity then 'units_or_format'
        when
            concludes_with(
                case when has_whole_truth and not is_longer_list then predicted_answer end,
                actual_answer
            )
            then 'wrapped_in_prose'
        when is_similar and not has_other_numbers then 'near_miss'
        else 'wrong'
    end as miss_reason,
    case
        when gaia_correct and is_list then null
        when has_other_numbers and (exact_match or gaia_correct) then 'different_number'
        when exact_match or gaia_correct then null
        when is_right_after_prefix then null
        when
            contains_answer
            and not has_whole_truth
            and not coalesce(is_same_quantity, false)
            then 'inside_other_text'
    end as suspect_pass
from quantities
