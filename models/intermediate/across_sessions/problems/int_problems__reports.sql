-- SWE-bench's reports that may be another run's, contradict their summary, or are missing.

with picks as (
    select * from {{ ref('int_runs__reports') }}
),

parts as (
    select * from {{ ref('int_sessions__labelled_parts') }}
    where is_report
),

contradicted as (
    select
        min(path) filter (where summary_kind is not null) as path,
        min(path) filter (where summary_kind is null) as report_path
    from parts
    group by session_id
    having bool_or(verdict) != bool_and(verdict)
)

select
    path,
    concat(
        'These reports were taken to judge the run ''', run_name, ''', only because it has their ',
        'tasks. If they are another run''s, give them a name with the setting runs.'
    ) as message,
    run_name as run
from picks
where is_joined and not is_named
union all
select
    min(path) as path,
    concat(
        'These reports have the tasks of ', {{ distinct_values('run_name') }}, ', but it is not ',
        'clear that they judge it, so they are a run of their own. To join them, give ''',
        report_name, ''' and their run one name with the setting runs.'
    ) as message,
    cast(null as string) as run
from picks
where not is_joined
group by report_name, report_source
union all
select
    min(path) as path,
    concat(
        count(*), ' session(s) of run ''', run, ''' have a patch and no report, so they are in no ',
        'success rate. SWE-bench counts them as unresolved. Add its summary, or evaluate them.'
    ) as message,
    run
from {{ ref('int_sessions__named') }}
where verdict is null and verdict_basis = 'harness'
group by run
union all
select
    coalesce(path, report_path) as path,
    concat(
        count(*), ' report(s) contradict this file, such as ', max(report_path),
        ', and this file holds. They may be left from an earlier grading: delete them if so.'
    ) as message,
    cast(null as string) as run
from contradicted
group by coalesce(path, report_path)
union all
select
    min(sessions.path) as path,
    concat(
        'This summary names no instance that failed its tests, so the run ''', sessions.run,
        ''' has no rate. Add its trajectories or its reports.'
    ) as message,
    sessions.run
from {{ ref('int_sessions__named') }} as sessions
where sessions.is_one_sided
group by sessions.run
