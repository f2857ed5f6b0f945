-- Up to the first deviation, path and variant agree place by place.

with steps as (
    select * from {{ changed(ref('int_alignments'), 'int_paths__status') }}
),

departures as (
    select
        session_id,
        min(step_number) as position
    from steps
    where status != 'matched' or path_position != reference_position
    group by session_id
)

select
    departures.*,
    coalesce(previous.expected_step, '(start)') as after_step,
    coalesce(due.expected_step, '(end)') as expected_step,
    coalesce(taken.actual_step, '(end)') as actual_step
from departures
left join steps as previous
    on
        departures.session_id = previous.session_id
        and departures.position - 1 = previous.reference_position
left join steps as due
    on departures.session_id = due.session_id and departures.position = due.reference_position
left join steps as taken
    on departures.session_id = taken.session_id and departures.position = taken.path_position
