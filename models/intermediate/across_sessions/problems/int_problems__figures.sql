-- Totals that differ from the source's, and costs that are not what was paid.

with spans as (
    select
        llm_model,
        cost_basis,
        count(*) as calls
    from {{ ref('int_spans') }}
    where cost_basis in ('estimate', 'prices, cache at full price')
    group by llm_model, cost_basis
)

select
    path,
    'warning' as severity,
    concat(
        'The file states ', measure, ' ', {{ number_as_text('stated') }},
        ', and tracemart computes ', {{ number_as_text('computed') }}, '. ',
        coalesce(reason, 'The cause is not known: check the file before relying on either.')
    ) as message
from {{ ref('int_totals') }}
where not agrees
union all
select
    'tracemart.yml' as path,
    'warning' as severity,
    concat(
        calls, ' call(s) of ''', llm_model, ''' have cached tokens that are priced as full input. ',
        'Give its price a ''cached_input'' and a ''cache_write''.'
    ) as message
from spans
where cost_basis != 'estimate'
union all
select
    'tracemart.yml' as path,
    'info' as severity,
    concat(
        'The cost of ', spans.calls, ' call(s) of ''', spans.llm_model, ''' is an estimate from ',
        'the list prices in genai-prices ', settings.list_prices_version, '.'
    ) as message
from spans
cross join {{ ref('stg_raw__settings') }} as settings
where spans.cost_basis = 'estimate'
