-- A session with no duration of its own still took as long as its calls did.
{% set known_ms = 'greatest(duration_ms, coalesce(llm_ms, 0) + coalesce(tool_ms, 0))' %}
{% set shared = [
    'run', 'project', 'model', 'input_tokens', 'output_tokens', 'total_tokens', 'cost_usd',
    'duration_ms'
] %}
{% set only_of_sessions = {
    'unpriced_calls': '0', 'estimated_calls': '0', 'malformed_replies': 'null',
    'malformed_cost_usd': 'null', 'llm_ms': 'null', 'tool_ms': 'null', 'other_ms': 'null',
    'retry_ms': 'null', 'lacks_some_cost': 'false', 'lacks_some_tokens': 'false'
} %}

with retry_totals as (
    select
        run,
        sum(total_tokens) as tokens,
        sum(cost_usd) as cost_usd
    from {{ ref('fct_spans') }}
    where is_in_retry
    group by run
),

-- A run that has no sessions goes by the figures in its rows of answers.
answers as (
    select
        *,
        count(coalesce(input_tokens, output_tokens, total_tokens, cost_usd, duration_ms))
            over (partition by run) as rows_with_usage
    from {{ ref('fct_answers') }}
    where is_counted and run not in (select sessions.run from {{ ref('fct_sessions') }} as sessions)
),

trials as (
    select
        {{ shared | join(', ') }},
        {{ only_of_sessions | join(', ') }},
        counted_success,
        true as is_session
    from {{ ref('fct_sessions') }}
    union all
    select
        {{ shared | join(', ') }},
        {% for name, value in only_of_sessions.items() %}
            {{ value }} as {{ name }},
        {% endfor %}
        is_correct as counted_success,
        false as is_session
    from answers
    where rows_with_usage > 0
),

totals as (
    select
        run,
        project,
        model,
        count(*) as sessions,
        -- Answers show no retries, so none of their tokens are known to be outside one.
        case when bool_or(is_session) then 0 end as without_retries,
        count(total_tokens) as sessions_with_tokens,
        count(duration_ms) as sessions_timed,
        count(cost_usd) as sessions_with_cost,
        count(counted_success) as sessions_scored,
        count(*) filter (where counted_success) as successes,
        cast(coalesce(sum(unpriced_calls), 0) as bigint) as unpriced_calls,
        cast(coalesce(sum(estimated_calls), 0) as bigint) as estimated_calls,
        cast(sum(malformed_replies) as bigint) as malformed_replies,
        sum(malformed_cost_usd) as malformed_cost_usd,
        cast(sum(input_tokens) as bigint) as input_tokens,
        cast(sum(output_tokens) as bigint) as output_tokens,
        cast(sum(total_tokens) as bigint) as total_tokens,
        {%- for percent in [50, 95, 99] %}
            {{ percentile('total_tokens', percent) }} as tokens_p{{ percent }},
            {{ percentile('duration_ms', percent) }} as duration_p{{ percent }}_ms,
        {%- endfor %}
        -- Below a nanosecond, a sum's digits only reflect the order of adding.
        {%- for name in ['duration_ms', 'llm_ms', 'tool_ms', 'other_ms', 'retry_ms'] %}
            round(sum({{ name }}), 6) as {{ name }},
        {%- endfor %}
        -- A total that left out the calls with no price would look like a bargain.
        case when sum(unpriced_calls) = 0 then sum(cost_usd) end as cost_usd,
        -- What was spent is shared only among the successes of the sessions that spent it.
        {%- for name, is_part in [
            ('cost_usd', 'lacks_some_cost'), ('total_tokens', 'lacks_some_tokens')
        ] %}
            sum({{ name }}) filter (where not {{ is_part }} and counted_success is not null)
                as judged_{{ name }},
            count({{ name }}) filter (where not {{ is_part }} and counted_success)
                as successes_with_{{ name }},
        {%- endfor %}
        sum(total_tokens) filter (where not counted_success) as failed_tokens,
        sum(cost_usd) filter (where not counted_success) as failed_cost_usd,
        sum({{ known_ms }}) as known_ms,
        sum({{ known_ms }}) filter (where retry_ms is not null) as ms_with_timed_retries,
        sum({{ known_ms }}) filter (where not counted_success) as failed_ms
    from trials
    group by run, project, model
)

select
    totals.run,
    totals.project,
    totals.model,
    totals.sessions,
    totals.sessions_with_tokens,
    totals.sessions_timed,
    totals.sessions_with_cost,
    totals.successes,
    totals.input_tokens,
    totals.output_tokens,
    totals.total_tokens,
    {%- for percent in [50, 95, 99] %}
        totals.tokens_p{{ percent }},
        totals.duration_p{{ percent }}_ms,
    {%- endfor %}
    totals.duration_ms,
    totals.llm_ms,
    totals.tool_ms,
    totals.other_ms,
    totals.unpriced_calls,
    totals.cost_usd,
    {{ ratio('totals.judged_total_tokens', 'totals.successes_with_total_tokens') }}
        as tokens_per_success,
    case
        when totals.cost_usd is not null
            then {{ ratio('totals.judged_cost_usd', 'totals.successes_with_cost_usd') }}
    end as cost_per_success_usd,
    {{ ratio('coalesce(retry_totals.tokens, totals.without_retries)', 'totals.total_tokens') }}
        as retry_token_share,
    {{ ratio('coalesce(retry_totals.cost_usd, totals.without_retries)', 'totals.cost_usd') }}
        as retry_cost_share,
    {{ ratio('totals.retry_ms', 'totals.ms_with_timed_retries') }} as retry_time_share,
    case
        when totals.sessions_scored > 0
            then {{ ratio('coalesce(totals.failed_tokens, 0)', 'totals.total_tokens') }}
    end as failed_token_share,
    case
        when totals.sessions_scored > 0
            then {{ ratio('coalesce(totals.failed_cost_usd, 0)', 'totals.cost_usd') }}
    end as failed_cost_share,
    case
        when totals.sessions_scored > 0
            then {{ ratio('coalesce(totals.failed_ms, 0)', 'totals.known_ms') }}
    end as failed_time_share,
    totals.estimated_calls,
    totals.malformed_replies,
    case when totals.cost_usd is not null then totals.malformed_cost_usd end as malformed_cost_usd
from totals
left join retry_totals on totals.run = retry_totals.run
