with sessions as (
    select * from {{ ref('int_sessions__in_runs') }}
),

times as (
    select * from {{ ref('int_sessions__time') }}
),

answers as (
    select
        *,
        row_number() over (
            partition by session_id
            order by is_correct is null, run asc, task_id asc, trial desc, attempt desc
        ) as preference
    from {{ ref('fct_answers') }}
    where session_id is not null
),

span_totals as (
    select
        session_id,
        count(*) as span_count,
        count(*) filter (where kind = 'LLM' and not wraps_llm) as llm_calls,
        count(*) filter (where kind = 'TOOL' and not repeats_parent) as tool_calls,
        count(*) filter (where is_error) as error_count,
        count(*) filter (where is_error_origin) as error_origin_count,
        count(*) filter (where is_retry) as retry_count,
        coalesce(max(retry_attempt), 0) as max_retry_attempt,
        cast(sum(input_tokens) as bigint) as input_tokens,
        cast(sum(output_tokens) as bigint) as output_tokens,
        cast(sum(total_tokens) as bigint) as total_tokens,
        count(*) filter (where total_tokens > 0 and cost_usd is null) as unpriced_calls,
        sum(cost_usd) as known_cost_usd
    from {{ ref('fct_spans') }}
    group by session_id
),

judged as (
    select
        sessions.*,
        answers.is_correct as answer_is_correct,
        answers.dataset as answer_dataset,
        coalesce(answers.task_id, sessions.task_id) as known_task_id,
        case when answers.run = sessions.run then answers.trial else sessions.logged_trial end
            as known_trial
    from sessions
    left join answers on sessions.session_id = answers.session_id and answers.preference = 1
),

-- Trials keep the log's numbers where those tell them apart, and are numbered by time otherwise.
trials as (
    select
        *,
        known_trial is null
        or count(*) over (partition by run, known_task_id, known_trial) > 1 as needs_number,
        row_number() over (
            partition by run, known_task_id
            order by
                known_trial nulls last, started_at nulls last, path, line nulls last, session_id
        ) as trial_order,
        coalesce(min(dataset) over (partition by run), min(answer_dataset) over (partition by run))
            as run_dataset
    from judged
)

select
    trials.run,
    trials.project,
    trials.model,
    case
        when trials.known_task_id is not null
            then coalesce(trials.dataset, trials.answer_dataset, trials.run_dataset, trials.project)
    end as dataset,
    trials.session_id,
    trials.session,
    trials.known_task_id as task_id,
    case
        when trials.known_task_id is null then null
        when bool_or(trials.needs_number) over (partition by trials.run, trials.known_task_id)
            then trials.trial_order
        else trials.known_trial
    end as trial,
    coalesce(trials.verdict, trials.answer_is_correct, trials.report_count >= trials.min_reports)
        as is_success,
    case
        when trials.verdict is not null then trials.verdict_basis
        when trials.answer_is_correct is not null then 'answer'
        when trials.report_count is not null then 'reports'
    end as success_basis,
    trials.score,
    trials.answer_is_correct,
    trials.report_count,
    span_totals.session_id is not null as has_trace,
    span_totals.span_count,
    span_totals.llm_calls,
    span_totals.tool_calls,
    span_totals.error_count,
    span_totals.error_origin_count,
    span_totals.retry_count,
    span_totals.max_retry_attempt,
    span_totals.input_tokens,
    span_totals.output_tokens,
    span_totals.total_tokens,
    span_totals.unpriced_calls,
    case when span_totals.unpriced_calls = 0 then span_totals.known_cost_usd end as cost_usd,
    trials.started_at,
    times.duration_ms,
    times.llm_ms,
    times.tool_ms,
    times.other_ms,
    times.retry_ms,
    times.time_basis,
    trials.path,
    trials.line
from trials
left join span_totals on trials.session_id = span_totals.session_id
left join times on trials.session_id = times.session_id
