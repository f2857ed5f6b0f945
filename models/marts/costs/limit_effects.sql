{% set measures = ['llm_calls', 'cost_usd'] %}

with usage as (
    {%- for measure in measures %}
        select
            run,
            project,
            model,
            session_id,
            counted_success,
            cost_usd,
            '{{ measure }}' as measure,
            cast({{ measure }} as double) as used
        from {{ ref('fct_sessions') }}
        where {{ measure }} is not null
        {{ 'union all' if not loop.last }}
    {%- endfor %}
),

caps as (
    {%- for measure in measures %}
        select
            '{{ measure }}' as measure,
            {{ each(as_numbers(text_array(caps_on(measure)))) }} as cap
        {{ 'union all' if not loop.last }}
    {%- endfor %}
),

runs as (
    select
        run,
        project,
        model,
        measure,
        count(*) as sessions,
        count(counted_success) as judged,
        count(*) filter (where counted_success) as successes,
        sum(cost_usd) as cost_usd
    from usage
    group by run, project, model, measure
    having max(used) > 0
),

stopped as (
    select
        usage.run,
        usage.measure,
        usage.counted_success,
        caps.cap,
        case
            when usage.measure = 'cost_usd' then usage.cost_usd - caps.cap
            when usage.cost_usd is not null then capped.cost_beyond_usd
        end as saved_usd
    from usage
    inner join caps on usage.measure = caps.measure and round(usage.used, 9) > caps.cap
    left join {{ ref('int_sessions__capped') }} as capped
        on usage.session_id = capped.session_id and caps.cap = capped.cap
),

-- A sum that left out some of the stopped sessions would make a cap look useless.
effects as (
    select
        runs.run,
        runs.project,
        runs.model,
        runs.measure,
        caps.cap,
        runs.sessions,
        count(stopped.run) as sessions_stopped,
        runs.successes,
        case when runs.judged > 0 then count(*) filter (where stopped.counted_success) end
            as successes_lost,
        runs.cost_usd,
        case
            when runs.cost_usd is not null and count(stopped.saved_usd) = count(stopped.run)
                then coalesce(sum(stopped.saved_usd), 0)
        end as cost_saved_usd
    from runs
    inner join caps on runs.measure = caps.measure
    left join stopped
        on runs.run = stopped.run and runs.measure = stopped.measure and caps.cap = stopped.cap
    group by
        runs.run, runs.project, runs.model, runs.measure, caps.cap, runs.sessions, runs.judged,
        runs.successes, runs.cost_usd
)

select
    *,
    {{ ratio('cost_saved_usd', 'cost_usd') }} as cost_saved_share
from effects
