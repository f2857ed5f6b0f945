-- Which runs are compared: those of one dataset, or of one project where there are no tasks.
-- Runs that share no kind of verdict can still be compared by their scores.

with settings as (
    select * from {{ ref('stg_raw__settings') }}
),

entrants as (
    select
        run,
        basis,
        dataset as family,
        round(sum(task_mean), 9) as standing -- or the order of adding would break ties
    from {{ ref('int_outcomes') }}
    group by run, basis, dataset
    union all
    select
        run,
        'unpaired' as basis,
        project as family,
        avg(cast(counted_success as int)) as standing
    from {{ ref('int_sessions') }}
    group by run, project
    having count(task_id) = 0 and count(counted_success) > 0
    union all
    select distinct
        run,
        'scores' as basis,
        benchmark as family,
        0 as standing
    from {{ ref('int_subjects') }}
),

ranked as (
    select
        *,
        row_number() over (partition by family, basis order by standing desc, run asc) as place,
        count(*) over (partition by family, basis) as family_size
    from entrants
),

named as (
    select {{ each('baselines') }} as name from settings
),

baselines as (
    select distinct entrants.run
    from entrants
    inner join named on contains(lower(entrants.run), lower(named.name))
),

marked as (
    select
        ranked.*,
        ranked.family_size <= settings.all_pairs_up_to
        or ranked.place <= 3
        or leaders.run is not null
        or baselines.run is not null as meets_everyone
    from ranked
    cross join settings
    left join baselines on ranked.run = baselines.run
    left join {{ ref('int_runs__ranked') }} as leaders
        on ranked.run = leaders.run and ranked.run = leaders.leader
),

pairs as (
    select
        a.run as run_a,
        b.run as run_b,
        a.family,
        a.basis,
        a.meets_everyone or b.meets_everyone or abs(a.place - b.place) = 1 as is_compared,
        row_number() over (
            partition by a.run, b.run order by a.basis = 'scores', a.basis, a.family
        ) as preference
    from marked as a
    inner join marked as b on a.family = b.family and a.basis = b.basis and a.run != b.run
),

counted as (
    select
        *,
        sum(cast(not is_compared as int)) over (partition by family, basis = 'scores') / 2
            as pairs_left_out
    from pairs
    where preference = 1
)

select
    run_a,
    run_b,
    family,
    basis,
    pairs_left_out
from counted
where is_compared
