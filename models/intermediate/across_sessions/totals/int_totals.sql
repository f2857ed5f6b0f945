-- Each total that a file states, beside ours for the same sessions or answers.

with stated as (
    select * from {{ ref('stg_raw__totals') }}
),

-- One file may hold several logs. Their counts add up, but their rates don't.
of_files as (
    select
        computed.run,
        stated.path,
        stated.measure,
        sum(stated.stated) as stated,
        min(computed.computed) as computed,
        max(stated.tolerance) as tolerance,
        min(stated.reason) as reason
    from stated
    inner join {{ ref('int_totals__computed') }} as computed
        on stated.path = computed.path and stated.measure = computed.measure
    where stated.session_id is null and stated.part is null and stated.score_name is null
    group by computed.run, stated.path, stated.measure
    having count(*) = 1 or stated.measure not in ('success_rate', 'mean_score', 'accuracy')
),

part_totals as (
    select
        coalesce(split_sessions.session_id, stated.session_id) as session_id,
        stated.measure,
        max(stated.stated) as stated,
        min(stated.reason) as reason
    from stated
    left join {{ ref('int_sessions__split') }} as split_sessions
        on stated.session_id = split_sessions.part_id
    where stated.session_id is not null
    group by
        split_sessions.session_id, stated.session_id, stated.measure,
        case when stated.is_partial then stated.path end
),

session_totals as (
    select
        session_id,
        measure,
        sum(stated) as stated,
        min(reason) as reason
    from part_totals
    group by session_id, measure
),

of_sessions as (
    select
        sessions.run,
        sessions.path,
        session_totals.measure,
        sum(session_totals.stated) as stated,
        sum(case session_totals.measure
            when 'cost_usd' then counted.known_cost_usd
            when 'llm_calls' then counted.llm_calls
            else coalesce(counted.total_tokens, 0)
        end) as computed,
        0 as tolerance,
        min(session_totals.reason) as reason
    from session_totals
    inner join {{ ref('int_sessions') }} as sessions
        on session_totals.session_id = sessions.session_id
    left join {{ ref('int_sessions__totals') }} as counted
        on session_totals.session_id = counted.session_id
    group by sessions.run, sessions.path, session_totals.measure
),

-- A run's own verdicts make one total, also where it has a file for each task.
of_answers as (
    select
        answers.run,
        min(answers.path) as path,
        'correct' as measure,
        sum(cast(own.verdict as int)) as stated,
        sum(cast(answers.is_correct as int)) as computed,
        0 as tolerance,
        cast(null as string) as reason
    from {{ ref('int_answers') }} as answers
    inner join {{ ref('int_answers__own_verdicts') }} as own on answers.answer_id = own.answer_id
    where
        answers.is_counted and answers.is_correct is not null
        and answers.correct_by not in ('score', 'own_verdict')
    group by answers.run
),

-- Where several of these have the same total, the first holds.
totals as (
    {% for scope, relation in [
        ('file', 'of_files'), ('sessions', 'of_sessions'), ('table', ref('int_totals__tables')),
        ('answers', 'of_answers')
    ] %}
        select
            *,
            '{{ scope }}' as scope,
            {{ loop.index }} as preference
        from {{ relation }}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

judged as (
    select
        *,
        abs(stated - computed) <= tolerance + 1e-9
        + case when measure = 'cost_usd' then 1e-6 + stated * 1e-4 else 0 end as agrees,
        min(preference) over (partition by run, path, measure) as first_preference
    from totals
)

select
    run,
    path,
    measure,
    cast(stated as double) as stated,
    cast(computed as double) as computed,
    agrees,
    case
        when coalesce(agrees, true) then null
        when scope = 'answers'
            then concat(
                'Its rows are judged by another rule, or against another truth. To go by them, ',
                'name their column under keys.verdict in tracemart.yml.'
            )
        when measure in ('correct', 'accuracy')
            then 'The file may score answers by another rule, or against another truth.'
        when scope = 'sessions' and measure = 'total_tokens' and computed > stated
            then 'Some libraries leave calls or reasoning out of the total for a session.'
        else reason
    end as reason
from judged
where preference = first_preference
