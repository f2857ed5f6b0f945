-- What is known against setting two runs side by side, task by task.

{% set dated = '-[0-9]{4}-?[0-9]{2}-?[0-9]{2}$' %}
{% set unplaced =
    "' failed before naming a task. They count only if they explain every task that it lacks.'"
%}

with tasks as (
    select
        run_a,
        run_b,
        count(*) as tasks,
        count(*) filter (where differs) as differing,
        min(case when differs then task_id end) as example,
        bool_or(is_doubtful) as is_doubtful
    from {{ ref('int_pairs__tasks') }}
    group by run_a, run_b
),

-- One model may be reached through several providers, whose names stand before a slash. A name
-- without a date is taken for the dated one that the other run gives.
users as (
    select
        subjects.run,
        {{ distinct_values(first_match('attributes.value', '[^/]*$')) }} as user_model
    from {{ ref('int_attributes') }} as attributes
    inner join {{ ref('int_subjects') }} as subjects on attributes.subject_id = subjects.subject_id
    where attributes.name = 'user_model'
    group by subjects.run
)

select
    tasks.run_a,
    tasks.run_b,
    nullif(concat_ws(
        ' ',
        case
            when tasks.is_doubtful
                then concat(
                    'The task ids of one log contradict its own list of tasks, so one id may mean ',
                    'different tasks in the two runs.'
                )
        end,
        case
            when tasks.differing > 0
                then concat(
                    tasks.differing, ' of the ', tasks.tasks, ' shared task ids have another ',
                    'question, truth or expected actions in each run, such as ''', tasks.example,
                    '''.'
                )
        end,
        case
            when
                a.user_model not in (b.user_model, {{ replace_matches('b.user_model', dated, '') }})
                and b.user_model != {{ replace_matches('a.user_model', dated, '') }}
                then concat(
                    'The simulated users differ (', a.user_model, ' and ', b.user_model,
                    '), and they affect success too.'
                )
        end,
        case
            when crashes_a.run is not null
                then concat(crashes_a.crashes, ' session(s) of ', crashes_a.run, {{ unplaced }})
        end,
        case
            when crashes_b.run is not null
                then concat(crashes_b.crashes, ' session(s) of ', crashes_b.run, {{ unplaced }})
        end
    ), '') as caveat
from tasks
left join users as a on tasks.run_a = a.run
left join users as b on tasks.run_b = b.run
left join {{ ref('int_runs__unplaced_crashes') }} as crashes_a on tasks.run_a = crashes_a.run
left join {{ ref('int_runs__unplaced_crashes') }} as crashes_b on tasks.run_b = crashes_b.run
