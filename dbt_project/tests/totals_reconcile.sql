-- Nothing may be lost or counted twice between the raw tables and the marts.

{% set raw_spans = '(select distinct session_id, span_id from %s) as spans'
    | format(source('raw', 'spans')) %}
{% set answers_from_files = '%s where path in (select path from %s)'
    | format(ref('fct_answers'), source('raw', 'answers')) %}
{% set totals = [
    ('answer rows', 'count(*)', source('raw', 'answers'), 'count(*)', answers_from_files),
    ('answers by run', 'count(*)', ref('fct_answers'),
        'sum(answers + uncounted_attempts)', ref('answer_accuracy')),
    ('correct by level', 'sum(correct)', ref('answer_accuracy'),
        'sum(correct)', ref('accuracy_by_level')),
    ('misses', 'sum(scored - correct)', ref('answer_accuracy'), 'sum(misses)', ref('miss_reasons')),
    ('sessions', 'count(distinct session_id)', source('raw', 'sessions'),
        'sum(sessions)', ref('success_rates')),
    ('spans', 'count(*)', raw_spans, 'sum(span_count)', ref('fct_sessions')),
    ('errors by agent', 'sum(errors)', ref('retry_stats'), 'sum(errors)', ref('errors_by_agent')),
    ('errors by location', 'sum(errors)', ref('retry_stats'),
        'sum(errors)', ref('errors_by_location')),
    ('retries', 'sum(retries)', ref('retry_stats'), 'sum(retries)', ref('retry_recovery')),
    ('tokens', 'sum(total_tokens)', ref('run_costs'),
        "sum(total_tokens) filter (where dimension = 'llm')", ref('call_costs')),
] %}

with totals as (
    {% for name, expected, origin, actual, result in totals %}
        select
            '{{ name }}' as total,
            (select coalesce({{ expected }}, 0) from {{ origin }}) as expected,
            (select coalesce({{ actual }}, 0) from {{ result }}) as actual
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select * from totals
where expected != actual
