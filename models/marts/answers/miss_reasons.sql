select
    run,
    project,
    model,
    dataset,
    miss_reason,
    count(*) as misses,
    {{ ratio('count(*)', 'sum(count(*)) over (partition by run)') }} as share_of_misses
from {{ ref('fct_answers') }}
where is_counted and not is_correct
group by run, project, model, dataset, miss_reason
