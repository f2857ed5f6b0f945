-- Nothing may be lost or counted twice between the raw tables and the marts, but for the tasks that
-- the settings leave out, reports and predictions of another session, copies and replaced attempts,
-- and tables that proved to be no runs.

{% set raw_spans = '(
    select distinct coalesce(split_sessions.session_id, spans.session_id), spans.span_id
    from %s as spans left join %s as split_sessions on spans.session_id = split_sessions.part_id
    where coalesce(split_sessions.session_id, spans.session_id) in (select session_id from %s)
        and spans.session_id || spans.span_id not in (select session_id || span_id from %s)
) as spans' | format(
    source('raw', 'spans'), ref('int_sessions__split'), ref('fct_sessions'),
    ref('int_spans__replayed')
) %}
{% set raw_answers = "%s where path || '#' || row_index
    not in (select answer_id from %s where not is_listed union all select trial_id from %s)
    and path not in (select path from %s where table_role is distinct from 'answers')" | format(
    source('raw', 'answers'), ref('int_answers__attempts'), ref('int_trials__uncounted'),
    ref('int_tables__roles')
) %}
{% set is_narrowed = '(select count(*) > 0 from %s where %s > 0)'
    | format(source('raw', 'dataset_rules'), item_count('tasks')) %}
{% set raw_sessions = '%s
    where (not %s or session_id in (select session_id from %s))
        and session_id not in (select report_id from %s where report_id != session_id)
        and session_id not in (select trial_id from %s)
        and session_id not in (select session_id from %s where summary_kind = %s
            except select session_id from %s where is_session)
' | format(
    ref('int_sessions__parts'), is_narrowed, ref('int_sessions__in_runs'),
    ref('int_sessions__reports'), ref('int_trials__uncounted'),
    source('raw', 'sessions'), "'predictions'", ref('int_runs__predictions')
) %}
{% set answers_from_files = '%s where path in (select path from %s)'
    | format(ref('fct_answers'), source('raw', 'answers')) %}
{% set costs_of_sessions = '%s where run in (select run from %s)'
    | format(ref('run_costs'), ref('fct_sessions')) %}
{% set totals = [
    ('answer rows', 'count(*)', raw_answers, 'count(*)', answers_from_files),
    ('answers by run', 'count(*)', ref('fct_answers'),
        'sum(answers + uncounted_attempts)', ref('answer_accuracy')),
    ('correct by level', 'sum(correct)', ref('answer_accuracy'),
        'sum(correct)', ref('accuracy_by_level')),
    ('misses', 'sum(scored - correct)', ref('answer_accuracy'), 'sum(misses)', ref('miss_reasons')),
    ('sessions', 'count(distinct session_id)', raw_sessions, 'sum(sessions)', ref('success_rates')),
    ('spans', 'count(*)', raw_spans, 'sum(span_count)', ref('fct_sessions')),
    ('errors by agent', 'sum(errors)', ref('retry_stats'), 'sum(errors)', ref('errors_by_agent')),
    ('errors by location', 'sum(errors)', ref('retry_stats'),
        'sum(errors)', ref('errors_by_location')),
    ('retries', 'sum(retries)', ref('retry_stats'), 'sum(retries)', ref('retry_recovery')),
    ('tokens', 'sum(total_tokens)', costs_of_sessions,
        "sum(total_tokens) filter (where dimension = 'llm')", ref('call_costs')),
] %}

{% if lacks_its_models(model) %}
    select * from (select 1 as skipped) as none_built
    where false
{% else %}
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
{% endif %}
