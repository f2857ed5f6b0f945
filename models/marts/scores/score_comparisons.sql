with means as (
    select * from {{ ref('int_measures__means') }}
),

tests as (
    {{ compare_means(ref('int_pairs'), ref('int_measures__by_task'), 'means') }}
),

corrected as (
    {{ holm('tests', 'run_a, run_b') }}
)

select
    corrected.run_a,
    corrected.run_b,
    corrected.name,
    a.is_measure,
    corrected.method,
    corrected.tasks,
    corrected.mean_a,
    corrected.mean_b,
    corrected.difference,
    corrected.difference_low,
    corrected.difference_high,
    corrected.p_value,
    corrected.p_value_holm,
    {{ verdict('corrected.difference', 'corrected.p_value', 'higher', 'lower') }} as verdict,
    nullif(concat_ws(' ', caveats.caveat, {{ missing_scores_caveat('a', 'b') }}), '') as caveat
from corrected
inner join means as a on corrected.run_a = a.run and corrected.name = a.name
inner join means as b on corrected.run_b = b.run and corrected.name = b.name
left join {{ ref('int_pairs__caveats') }} as caveats
    on corrected.run_a = caveats.run_a and corrected.run_b = caveats.run_b
