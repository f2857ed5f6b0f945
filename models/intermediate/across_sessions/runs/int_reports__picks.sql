-- Which run each folder of a harness's reports judges. Reports stand apart from trajectories, so
-- the two are paired by their tasks, then by their names, and then by how near they are.

{% set not_in_words = '[^a-z0-9]+' %}
{% set last_name = '[^/]*$' %}

with labels as (
    select * from {{ ref('int_sessions__own_labels') }}
),

reports as (
    select * from labels
    where is_report
),

-- With several sessions of one task, no report could say which it judges.
sessions as (
    select
        *,
        count(*) over (partition by run_name, run_source, task_id) as copies
    from labels
    where not is_report and task_id in (select reports.task_id from reports)
),

candidates as (
    select
        reports.run_name as report_name,
        reports.run_source as report_source,
        sessions.run_name,
        sessions.run_source,
        min(reports.path) as path,
        min(sessions.path) as session_path,
        min(sessions.main_model) as model,
        bool_or(sessions.is_pooled) as is_pooled
    from reports
    inner join sessions on reports.task_id = sessions.task_id
    -- A report knows no agent, so it may not have filled the name of its pool.
    where
        not reports.is_pooled or reports.run_name = sessions.run_name
        or contains(reports.run_name, '{')
    group by reports.run_name, reports.run_source, sessions.run_name, sessions.run_source
    having max(sessions.copies) = 1
),

in_words as (
    select
        *,
        {%- for name, text in {
            'report_words': 'report_source',
            'run_words': first_match('if(is_pooled, run_source, run_name)', last_name),
            'model_words': first_match('model', last_name),
        }.items() %}
            '-' || {{ replace_matches('lower(' ~ text ~ ')', not_in_words, '-') }} || '-'
                as {{ name }},
        {%- endfor %}
        -- The repeats in a pool share its name, so only their sources tell them apart.
        (report_name = run_name and not is_pooled)
        or contains('//' || report_source || '/', '//' || run_source || '/') as is_same_place
    from candidates
),

fits as (
    select
        in_words.*,
        case
            when in_words.is_same_place then 10000 + length(in_words.run_source)
            else
                if(
                    contains(in_words.report_words, in_words.run_words),
                    length(in_words.run_words), 0
                )
                + if(
                    contains(in_words.report_words, in_words.model_words),
                    length(in_words.model_words), 0
                )
        end as name_fit,
        {{ folder_distance('report_file.folders', 'session_file.folders') }} as distance
    from in_words
    inner join {{ ref('stg_raw__files') }} as report_file on in_words.path = report_file.path
    inner join {{ ref('stg_raw__files') }} as session_file
        on in_words.session_path = session_file.path
),

ranked as (
    select
        *,
        rank() over (partition by report_name, report_source order by name_fit desc, distance asc)
            as rank_for_report
    from fits
),

-- Each folder of reports picks a run, and each run keeps the best of those that picked it.
picks as (
    select
        *,
        count(*) over (partition by report_name, report_source) as runs_picked,
        rank() over (partition by run_name, run_source order by name_fit desc) as rank_for_run
    from ranked
    where rank_for_report = 1
),

disputed_tasks as (
    select
        picks.run_name,
        picks.run_source
    from picks
    inner join reports
        on picks.report_name = reports.run_name and picks.report_source = reports.run_source
    where picks.runs_picked = 1 and picks.rank_for_run = 1
    group by picks.run_name, picks.run_source, reports.task_id
    having bool_or(reports.graded_verdict) != bool_and(reports.graded_verdict)
),

disputed as (
    select distinct * from disputed_tasks
)

select
    picks.report_name,
    picks.report_source,
    picks.run_name,
    picks.run_source,
    picks.path,
    picks.name_fit > 0 as is_named,
    picks.runs_picked = 1 and picks.rank_for_run = 1 and disputed.run_name is null as is_joined
from picks
left join disputed on picks.run_name = disputed.run_name and picks.run_source = disputed.run_source
