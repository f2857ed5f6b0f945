with tests as (
    select * from {{ ref('int_pairs__paired_tests') }}
    union all
    select * from {{ ref('int_pairs__unpaired_tests') }}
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

-- Holm (1979). Pairs that weren't computed still count, as if their p-value were 1.
scaled as (
    select
        run_a,
        run_b,
        family,
        p_value,
        p_value * (
            count(*) over (partition by family) + pairs_left_out + 1
            - rank() over (partition by family order by p_value)
        ) as scaled_p
    from pairs
    where run_a < run_b
),

corrected as (
    select
        run_a,
        run_b,
        least(max(scaled_p) over (partition by family order by p_value), 1) as p_value_holm
    from scaled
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
    pairs.rate_a,
    pairs.rate_b,
    pairs.difference,
    pairs.difference_low,
    pairs.difference_high,
    pairs.p_value,
    corrected.p_value_holm,
    {{ verdict('pairs.difference', 'pairs.p_value') }} as verdict,
    {{ verdict('pairs.difference', 'corrected.p_value_holm') }} as verdict_holm,
    pairs.smallest_detectable
from pairs
inner join corrected
    on
        least(pairs.run_a, pairs.run_b) = corrected.run_a
        and greatest(pairs.run_a, pairs.run_b) = corrected.run_b
