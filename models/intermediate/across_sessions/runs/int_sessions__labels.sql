-- The run that each session asks to be in. A report that judges another session is none itself.

with predictions as (
    select * from {{ ref('int_runs__predictions') }}
),

predicted_models as (
    select
        run_name,
        run_source,
        min(model) as model
    from predictions
    group by run_name, run_source
),

-- Traces pulled from Phoenix that an answers file names. They join that file's run, since their own
-- folder only says which project of Phoenix they came from.
claims as (
    select
        parts.session_id,
        answers.run_name,
        answers.run_source,
        answers.is_pooled,
        answers.project,
        answers.model,
        answers.split_value,
        answers.path,
        row_number() over (partition by parts.session_id order by answers.path, answers.row_index)
            as place
    from {{ ref('int_answers__distinct') }} as answers
    inner join {{ ref('int_sessions__parts') }} as parts on answers.trace_key = parts.session_key
    where parts.path like 'phoenix/%/spans.jsonl' or parts.path like '%/phoenix/%/spans.jsonl'
)

select
    own.session_id,
    coalesce(reports.run_name, own.run_name) as run_name,
    coalesce(reports.run_source, own.run_source) as run_source,
    own.is_pooled,
    own.project,
    own.split_value,
    coalesce(own.main_model, predicted_models.model) as main_model,
    own.path
from {{ ref('int_sessions__own_labels') }} as own
left join {{ ref('int_sessions__reports') }} as reports on own.session_id = reports.report_id
left join claims on own.session_id = claims.session_id
left join predicted_models
    on
        coalesce(reports.run_name, own.run_name) = predicted_models.run_name
        and coalesce(reports.run_source, own.run_source) = predicted_models.run_source
where
    (reports.report_id is null or reports.report_id = reports.session_id)
    and claims.session_id is null
union all
select
    session_id,
    run_name,
    run_source,
    is_pooled,
    project,
    split_value,
    model as main_model,
    path
from claims
where place = 1
union all
select
    session_id,
    run_name,
    run_source,
    is_pooled,
    project,
    split_value,
    model as main_model,
    path
from predictions
where is_session
