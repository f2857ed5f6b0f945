select
    ranked.*,
    ties.is_tied_with_leader
from {{ ref('int_runs__ranked') }} as ranked
left join {{ ref('int_runs__ties') }} as ties on ranked.run = ties.run
