-- Each run's place on its benchmark, and the leader of its ranking if it has a place and a rival.
-- Of several runs in first place, the one with most attempts leads.

{% set ranking = "partition by benchmark, basis = 'score', has_place" %}

with placed as (
    select
        *,
        case
            when has_place
                then rank() over (
                    {{ ranking }}
                    order by round(case when better = 'lower' then -value else value end, 12) desc
                )
        end as place,
        count(*) over ({{ ranking }}) as ranked_runs
    from {{ ref('int_runs__headlines') }}
)

select
    *,
    case
        when has_place and ranked_runs > 1
            then first_value(run) over (
                {{ ranking }} order by place asc nulls last, attempts desc nulls last, run asc
            )
    end as leader
from placed
