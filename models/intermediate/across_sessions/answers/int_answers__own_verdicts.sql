-- The verdicts in answers' own rows. A folder with a file for each task is one table, so whether a
-- column holds verdicts is settled for all of its files together.

with answers as (
    select
        answer_id,
        stated_verdict,
        verdict_kind,
        {% for kind in ['judged', 'flagged'] %}
            bool_or(verdict_kind = '{{ kind }}' and stated_verdict is not null) over same_table
                as has_{{ kind }},
        {% endfor %}
        bool_or(verdict_kind = 'unsure') over same_table as is_unsure
    from {{ ref('int_answers__rows') }}
    window same_table as (
        partition by case when is_named_by_task then wider_source else run_source end
    )
)

select
    answer_id,
    stated_verdict as verdict,
    verdict_kind = 'chosen' as is_chosen
from answers
where
    stated_verdict is not null
    and not is_unsure
    and (verdict_kind in ('chosen', 'judged') or has_flagged and not has_judged)
