-- Why an answer missed, and why a pass may be luck. Nothing here changes a verdict.

{% set word = '-?\\p{N}+(?:[.,/:]\\p{N}+)*|\\p{L}+' %}
{% set number = '-?[0-9]+(?:\\.[0-9]+)?' %}
{% set quantity = '^[^\\p{L}\\p{N}]*[0-9][0-9.,_ ]*[^ 0-9]*[23]?(?: [^ 0-9]+[23]?)?$' %}
{% set short_list = '^[^ ,;]+(?: [^ ,;]+)?(?: ?[,;] ?[^ ,;]+(?: [^ ,;]+)?)+$' %}
{% set number_words = [
    'zero', 'one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten',
    'eleven', 'twelve'
] %}

with answers as (
    select
        scores.*,
        answers.actual_answer,
        {{ collapse_spaces("fold_text(answers.predicted_answer, '[]')") }} as answer,
        {{ collapse_spaces("fold_text(answers.actual_answer, '[]')") }} as truth
    from {{ ref('int_answers__with_truth') }} as answers
    inner join {{ ref('int_answers__scored') }} as scores on answers.answer_id = scores.answer_id
    where scores.is_correct is not null
),

settings as (
    select * from {{ source('raw', 'settings') }}
),

parts as (
    select
        *,
        {%- for side in ['answer', 'truth'] %}
            ' ' || {{ join_items(all_matches(side, word), "' '") }} || ' ' as {{ side }}_words,
            array_sort({{ all_matches("replace(" ~ side ~ ", ' ', '')", '[^,;]+') }})
                as {{ side }}_items,
            {{ as_numbers(all_matches(replace_matches(side, ',([0-9]{3})\\b', '\\1'), number)) }}
                as {{ side }}_numbers,
        {%- endfor %}
        try_cast(
            {{ first_match(replace_matches('answer', '[, _]([0-9]{3})', '\\1'), number) }} as double
        ) as answer_value,
        try_cast({{ first_match("replace(answer, ',', '.')", number) }} as double)
            as decimal_comma_value,
        case
            when {{ has_match('truth', quantity) }}
                then try_cast({{ first_match("replace(truth, ',', '')", number) }} as double)
        end as truth_value,
        {{ first_match('answer', '^.*final answer\\W*?[:=] ?(.*)$', 1) }} as after_prefix
    from answers
),

findings as (
    select
        *,
        gaia_verdict(after_prefix, actual_answer) as is_right_after_prefix,
        trim(truth_words) != '' and contains(answer_words, truth_words) as has_whole_truth,
        {{ item_count('truth_items') }} > 1 as is_list,
        {{ has_match('answer', short_list) }}
        and {{ item_count('answer_items') }} > {{ item_count('truth_items') }} as is_longer_list,
        (
            {{ has_match('answer', quantity) }}
            and (
                truth_value in (answer_value, decimal_comma_value)
                or round(answer_value / nullif(truth_value, 0), 9) in (1e-6, 1e-3, 1e3, 1e6)
                or (
                    least(abs(answer_value), abs(truth_value)) < 1
                    and round(answer_value / nullif(truth_value, 0), 9) in (1e-2, 1e2)
                )
            )
        )
        or truth_value + 1
        = nullif(array_position({{ text_array(number_words) }}, trim(answer_words)), 0)
            as is_same_quantity
    from parts
)

select
    findings.answer_id,
    case
        when findings.is_correct then null
        when not findings.has_answer then 'no_answer'
        when findings.is_right_after_prefix then 'wrapped_in_prose'
        when
            findings.is_list
            and findings.answer_items = findings.truth_items
            and findings.answer_words != findings.truth_words
            then 'list_order'
        when findings.is_same_quantity then 'units_or_format'
        when findings.has_whole_truth and not findings.is_longer_list then 'wrapped_in_prose'
        when findings.similarity_score >= settings.near_miss_similarity then 'near_miss'
        else 'wrong'
    end as miss_reason,
    case
        when findings.gaia_correct and findings.is_list then null
        when
            (findings.exact_match or findings.gaia_correct)
            and findings.answer_numbers != findings.truth_numbers
            then 'different_number'
        when findings.exact_match or findings.gaia_correct then null
        when findings.is_right_after_prefix then null
        when
            findings.contains_answer
            and not findings.has_whole_truth
            and not coalesce(findings.is_same_quantity, false)
            then 'inside_other_text'
    end as suspect_pass
from findings
cross join settings
