-- One number for each subject and score, and for each of our own measures of its session, or
-- of its answer's row where it has no session.

{% set measures = ['total_tokens', 'cost_usd', 'duration_ms', 'tool_calls', 'retry_count', 'f1'] %}
{% set partial_sums = {'total_tokens': 'lacks_some_tokens', 'cost_usd': 'lacks_some_cost'} %}

with subjects as (
    select * from {{ ref('int_subjects__outcomes') }}
),

scores as (
    select
        subjects.run,
        subjects.task,
        subjects.subject_id,
        scores.name,
        {{ subject_mean('scores.value', 'scores.span_id') }} as value,
        false as is_measure
    from {{ ref('int_scores__all') }} as scores
    inner join subjects on scores.subject_id = subjects.subject_id
    where {{ is_sane('scores.value') }}
    group by subjects.run, subjects.task, subjects.subject_id, scores.name
),

sessions as (
    select
        {% for name in measures %}
            {{ 'paths' if name == 'f1' else 'sessions' }}.{{ name }},
        {% endfor %}
        sessions.lacks_some_tokens,
        sessions.lacks_some_cost,
        subjects.run,
        subjects.task,
        subjects.subject_id
    from subjects
    inner join {{ ref('int_sessions') }} as sessions on subjects.session_id = sessions.session_id
    left join {{ ref('int_paths__scores') }} as paths on subjects.session_id = paths.session_id
    union all
    select
        {% for name in measures %}
            cast({{ 'answers.' ~ name if name in measures[:3] else 'null' }} as double)
                as {{ name }},
        {% endfor %}
        false as lacks_some_tokens,
        false as lacks_some_cost,
        subjects.run,
        subjects.task,
        subjects.subject_id
    from subjects
    inner join {{ ref('stg_raw__answers') }} as answers on subjects.answer_id = answers.answer_id
    where subjects.session_id is null
)

select * from scores
{%- for name in measures %}
    union all
    select
        run,
        task,
        subject_id,
        '{{ name }}' as name,
        cast({{ name }} as double) as value,
        true as is_measure
    from sessions
    -- A source's score of the same name outranks ours.
    where
        {{ name }} is not null
        {%- if name in partial_sums %} and not {{ partial_sums[name] }}{% endif %}
        and run not in (
            select scores.run from scores
            where scores.name = '{{ name }}'
        )
{%- endfor %}
