with runs as (
    select * from {{ ref('int_runs__ranked') }}
    where leader is not null
),

by_score as (
    select * from runs
    where basis = 'score'
),

score_pairs as (
    select
        pairs.run_a,
        pairs.run_b
    from {{ ref('int_pairs') }} as pairs
    inner join by_score as a on pairs.run_a = a.run
    inner join by_score as b on pairs.run_b = b.run and a.benchmark = b.benchmark
    where pairs.run_a < pairs.run_b
),

means as (
    select means.*
    from {{ ref('int_measures__means') }} as means
    inner join by_score on means.run = by_score.run and means.name = by_score.score
),

score_tests as (
    select
        tests.run_a,
        tests.run_b,
        tests.difference,
        tests.p_value,
        by_score.benchmark,
        by_score.ranked_runs * (by_score.ranked_runs - 1) / 2
        - count(*) over (partition by by_score.benchmark) as pairs_left_out
    from ({{ compare_means('score_pairs', ref('int_measures__by_task'), 'means') }}) as tests
    inner join by_score on tests.run_a = by_score.run
    where tests.p_value is not null
),

corrected as (
    {{ holm('score_tests', 'benchmark', untested='pairs_left_out') }}
),

tests as (
    {%- for relation, is_of_score in [('corrected', 'true'), (ref('int_pairs__tests'), 'false')] %}
        select
            run_a,
            run_b,
            {{ is_of_score }} as is_of_score,
            difference,
            p_value_holm
        from {{ relation }}
        {{ 'union all' if loop.first }}
    {%- endfor %}
),

against_leader as (
    select
        runs.run,
        runs.place,
        tests.p_value_holm,
        {{ verdict('tests.difference', 'tests.p_value_holm') }} as verdict,
        abs(
            case when runs.run = tests.run_a then -tests.difference else tests.difference end
            - (leaders.value - runs.value)
        ) > 1e-9
        and (runs.value_high < leaders.value_low or runs.value_low > leaders.value_high)
            as has_untested_gap
    from runs
    inner join runs as leaders on runs.leader = leaders.run
    left join tests
        on
            least(runs.run, runs.leader) = tests.run_a
            and greatest(runs.run, runs.leader) = tests.run_b
            and (runs.basis = 'score') = tests.is_of_score
),

-- Whether each run can't be told from its leader. The leader was picked after seeing the results,
-- so the test is corrected for all pairs of the ranking.
ties as (
    select
        run,
        case
            when place = 1 then true
            when verdict != 'no detectable difference' then false
            -- A test of the shared tasks says nothing of a run that is behind for skipping others.
            when p_value_holm is not null and not coalesce(has_untested_gap, false) then true
        end as is_tied_with_leader
    from against_leader
)

select
    ranked.run,
    ranked.project,
    ranked.model,
    ranked.benchmark,
    ranked.place,
    ranked.basis,
    ranked.score,
    ranked.successes,
    ranked.attempts,
    ranked.value,
    ranked.value_low,
    ranked.value_high,
    ranked.coverage,
    ranked.mean_tokens,
    ranked.mean_cost_usd,
    ranked.unfair_attempts,
    ranked.fair_value,
    ranked.fair_value_low,
    ranked.fair_value_high,
    ties.is_tied_with_leader,
    ranked.tasks_judged,
    ranked.better
from {{ ref('int_runs__ranked') }} as ranked
left join ties on ranked.run = ties.run
