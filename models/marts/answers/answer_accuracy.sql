with all_answers as (
    select * from {{ ref('fct_answers') }}
),

answers as (
    select * from all_answers
    where is_counted
),

task_counts as (
    select
        run,
        count(*) as tasks
    from {{ ref('int_runs__tasks') }}
    group by run
),

counts as (
    select
        run,
        project,
        model,
        dataset,
        correct_by,
        count(*) filter (where is_counted) as answers,
        count(*) filter (where not is_counted) as uncounted_attempts,
        count(is_correct) filter (where is_counted) as scored,
        count(*) filter (where is_counted and is_correct is null) as unscored,
        count(*) filter (where is_counted and exact_match) as exact_matches,
        avg(similarity_score) filter (where is_counted) as avg_similarity,
        count(*) filter (where is_counted and contains_answer) as contains_matches,
        count(*) filter (where is_counted and gaia_correct) as gaia_matches,
        count(*) filter (where is_counted and is_correct) as correct,
        count(*) filter (where is_counted and exact_match != gaia_correct) as verdicts_differ,
        count(suspect_pass) filter (where is_counted) as suspect_passes
    from all_answers
    group by run, project, model, dataset, correct_by
),

task_means as (
    select
        run,
        avg(cast(is_correct as int)) as task_mean
    from answers
    group by run, task_id
),

solved as (
    select
        run,
        count(task_mean) as tasks_scored,
        sum(task_mean) as tasks_solved
    from task_means
    group by run
),

intervals as (
    {{ rates('answers', ['run'], 'task_id', {
        'accuracy': 'is_correct',
        'exact_match_rate': 'exact_match',
        'contains_rate': 'contains_answer',
    }) }}
)

select
    counts.*,
    coalesce(task_counts.tasks, 0) as tasks,
    solved.tasks_scored,
    {{ ratio('solved.tasks_scored', 'task_counts.tasks') }} as coverage,
    intervals.accuracy,
    intervals.accuracy_low,
    intervals.accuracy_high,
    {{ ratio('solved.tasks_solved', 'task_counts.tasks') }} as accuracy_over_all_tasks,
    intervals.exact_match_rate,
    intervals.exact_match_rate_low,
    intervals.exact_match_rate_high,
    intervals.contains_rate,
    intervals.contains_rate_low,
    intervals.contains_rate_high
from counts
inner join solved on counts.run = solved.run
inner join intervals on counts.run = intervals.run
left join task_counts on counts.run = task_counts.run
