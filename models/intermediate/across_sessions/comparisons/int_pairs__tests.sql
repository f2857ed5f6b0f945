-- The test of each pair's verdicts, with Holm's correction for all pairs of its dataset.

with tests as (
    select
        false as is_fair,
        paired.*
    from ({{ paired_tests(ref('int_pairs__tasks'), 'run_a, run_b') }}) as paired
    union all
    select * from {{ ref('int_pairs__unpaired_tests') }}
    where not is_fair
),

pairs as (
    select
        tests.*,
        pairs.family,
        pairs.basis,
        pairs.pairs_left_out
    from tests
    inner join {{ ref('int_pairs') }} as pairs
        on tests.run_a = pairs.run_a and tests.run_b = pairs.run_b
),

one_way as (
    select * from pairs
    where run_a < run_b
),

-- Pairs that weren't computed still count, as if their p-value were 1.
corrected as (
    {{ holm('one_way', 'family', untested='pairs_left_out') }}
)

select
    pairs.run_a,
    pairs.run_b,
    case when pairs.basis != 'unpaired' then pairs.family end as dataset,
    case when pairs.basis = 'answers' then 'answers' else 'sessions' end as basis,
    pairs.method,
    pairs.tasks,
    pairs.only_a,
    pairs.only_b,
    pairs.mean_a as rate_a,
    pairs.mean_b as rate_b,
    pairs.difference,
    pairs.difference_low,
    pairs.difference_high,
    pairs.p_value,
    corrected.p_value_holm,
    {{ verdict('pairs.difference', 'pairs.p_value') }} as verdict,
    {{ verdict('pairs.difference', 'corrected.p_value_holm') }} as verdict_holm,
    pairs.smallest_detectable,
    caveats.caveat
from pairs
left join {{ ref('int_pairs__caveats') }} as caveats
    on pairs.run_a = caveats.run_a and pairs.run_b = caveats.run_b
inner join corrected
    on
        least(pairs.run_a, pairs.run_b) = corrected.run_a
        and greatest(pairs.run_a, pairs.run_b) = corrected.run_b
