with rates as (
    select
        run,
        sessions_counted as tasks,
        success_rate_over_all_sessions as mean,
        cast(null as double) as standard_deviation,
        success_rate_over_all_sessions_low as mean_low,
        success_rate_over_all_sessions_high as mean_high
    from {{ ref('int_runs__success_rates') }}
),

pairs as (
    select
        pairs.run_a,
        pairs.run_b,
        {%- for column in ['tasks', 'mean', 'standard_deviation', 'mean_low', 'mean_high'] %}
            a.{{ column }} as {{ column }}_a,
            b.{{ column }} as {{ column }}_b,
        {%- endfor %}
        true as is_rate
    from {{ ref('int_pairs') }} as pairs
    inner join rates as a on pairs.run_a = a.run
    inner join rates as b on pairs.run_b = b.run
    where pairs.basis = 'unpaired'
)

select * from ({{ unpaired_tests('pairs', 'run_a, run_b') }}) as tests
