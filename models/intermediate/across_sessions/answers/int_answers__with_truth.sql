with answers as (
    select * from {{ ref('int_answers__collected') }}
),

candidates as (
    select * from {{ ref('int_answers__candidates') }}
),

chosen_files as (
    select * from {{ ref('int_runs__truth_files') }}
    where preference = 1
),

tasks as (
    select * from {{ ref('int_tasks__truth') }}
),

joined as (
    select
        answers.answer_id,
        answers.run,
        chosen_files.dataset as truth_dataset,
        coalesce(
            tasks.task_id,
            answers.task_id,
            borrowed.task_id,
            'q-' || left(md5({{ collapse_spaces('answers.question') }}), 12)
            || coalesce('-' || nullif(answers.question_number, 1), '')
        ) as task_id,
        answers.trial,
        answers.repetition,
        coalesce(tasks.question, answers.question) as question,
        coalesce(tasks.level, answers.level) as level,
        answers.predicted_answer,
        answers.answer_kind,
        -- A file for each task may lack the answer where that one task crashed.
        bool_or(answers.answer_kind != 'absent') over whole_run
        and not bool_or(answers.answer_kind = 'unsure') over whole_run as is_answer_known,
        chosen_files.is_declared
        or {{ has_match('lower(chosen_files.path)', '(^|/)metadata[^/]*$') }} as has_named_truth,
        tasks.actual_answer as file_truth,
        {{ usable_truth('answers.row_truth') }} as row_truth,
        tasks.task_id is not null or answers.row_truth is not null as is_known_task,
        answers.trace_id,
        answers.session_id,
        answers.started_at,
        answers.path,
        answers.line,
        answers.row_index
    from answers
    left join {{ ref('int_answers__borrowed_ids') }} as borrowed
        on answers.answer_id = borrowed.answer_id
    left join chosen_files on answers.run = chosen_files.run
    left join candidates
        on answers.answer_id = candidates.answer_id and chosen_files.dataset = candidates.dataset
    left join tasks on candidates.dataset = tasks.dataset and candidates.task_id = tasks.task_id
    window whole_run as (partition by answers.run)
),

own_truths as (
    select distinct
        run,
        task_id,
        row_truth
    from joined
    where truth_dataset is null and row_truth is not null
),

run_pairs as (
    select
        ours.run,
        theirs.run as other_run,
        ours.run = theirs.run or bool_and(ours.row_truth = theirs.row_truth) as agrees
    from own_truths as ours
    inner join own_truths as theirs on ours.task_id = theirs.task_id
    group by ours.run, theirs.run
),

-- Runs with no truth file share a dataset when their rows agree on every task they share.
leaders as (
    select
        run,
        min(other_run) as leader
    from run_pairs
    where agrees
    group by run
),

-- Two runs can each agree with a third, and not with each other. The later one then stands alone.
outsiders as (
    select distinct run_pairs.run
    from run_pairs
    inner join leaders as ours on run_pairs.run = ours.run
    inner join leaders as theirs on run_pairs.other_run = theirs.run
    where not run_pairs.agrees and ours.leader = theirs.leader and run_pairs.other_run < ours.run
),

own_datasets as (
    select
        leaders.run,
        'truth in ' || coalesce(outsiders.run, leaders.leader) as dataset
    from leaders
    left join outsiders on leaders.run = outsiders.run
),

projects as (
    select distinct
        run,
        project
    from {{ ref('int_runs__named') }}
),

logged_datasets as (
    select
        run,
        min(dataset) as dataset
    from {{ ref('int_sessions__named') }}
    group by run
)

select
    joined.*,
    coalesce(joined.truth_dataset, own_datasets.dataset) as dataset,
    coalesce(joined.truth_dataset, own_datasets.dataset, logged_datasets.dataset, projects.project)
        as benchmark,
    coalesce(joined.file_truth, joined.row_truth) as actual_answer,
    case
        when coalesce(joined.file_truth, joined.row_truth) is not null then null
        when joined.is_known_task then 'The ground truth is empty or withheld'
        else 'No ground truth was found for this task'
    end as unscored_reason
from joined
inner join projects on joined.run = projects.run
left join own_datasets on joined.run = own_datasets.run
left join logged_datasets on joined.run = logged_datasets.run
