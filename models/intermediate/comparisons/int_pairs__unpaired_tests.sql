-- Newcombe's (1998) hybrid score interval, which is built from the two Wilson intervals.

with rates as (
    select
        *,
        success_rate - success_rate_low as below,
        success_rate_high - success_rate as above
    from {{ ref('success_rates') }}
),

margins as (
    select
        pairs.run_a,
        pairs.run_b,
        a.success_rate as rate_a,
        b.success_rate as rate_b,
        a.success_rate - b.success_rate as difference,
        sqrt(pow(a.below, 2) + pow(b.above, 2)) as below,
        sqrt(pow(a.above, 2) + pow(b.below, 2)) as above,
        newcombe_p(a.successes, a.sessions_scored, b.successes, b.sessions_scored) as p_value
    from {{ ref('int_pairs') }} as pairs
    inner join rates as a on pairs.run_a = a.run
    inner join rates as b on pairs.run_b = b.run
    where pairs.basis = 'unpaired'
)

select
    run_a,
    run_b,
    'newcombe' as method,
    cast(null as bigint) as tasks,
    cast(null as bigint) as only_a,
    cast(null as bigint) as only_b,
    rate_a,
    rate_b,
    difference,
    difference - below as difference_low,
    difference + above as difference_high,
    p_value,
    case when difference < 0 then above else below end as smallest_detectable
from margins
