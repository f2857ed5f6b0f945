-- Each run that has a place and a rival, with the leader of its ranking. Of several runs in first
-- place, the one with most attempts leads.

with ranked as (
    select
        *,
        first_value(run) over (
            partition by benchmark, basis = 'score' order by place asc, attempts desc, run asc
        ) as leader,
        count(*) over (partition by benchmark, basis = 'score') as ranked_runs
    from {{ ref('int_runs__ranked') }}
    where place is not null
)

select * from ranked
where ranked_runs > 1
