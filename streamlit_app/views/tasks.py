"""The Tasks page: which tasks are flaky, and which no run solves."""

from functools import partial

from tracemart.formatting import number, plural
from tracemart.warehouse.reader import Row

from .. import selection, targets
from ..columns import Column, linked
from ..layout import notice, show_lead, title
from ..lists import url_filters
from ..markup import Html, collapsible, join, link, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..scope import Scope, choose_scope

_SHOWN = {
    "all": ("All", "true"),
    "unsolved": ("Never solved", "successes = 0"),
    "flaky": ("Flaky", "runs_flaky > 0"),
    "mixed": ("Sometimes solved", "successes between 1 and trials - 1"),
    "solved": ("Always solved", "successes = trials"),
}
_TASKS = """
    select
        dataset, task_id, count(*) filter (where is_flaky) as runs_flaky,
        sum(successes)::bigint as successes, sum(trials)::bigint as trials
    from task_outcomes where run in $runs group by all
"""
_MOST_RUNS = 60
_MOST_HORIZONTAL_HEADINGS = 6


def show(marts: Marts) -> None:
    title("Tasks", "Each run's result on each task, the hardest first.")
    with selection.controls():
        scope = choose_scope(marts, marts.runs_in("task_outcomes"), "tasks with a verdict")
        if scope is None:
            notice(
                "No answer or session has both a task and a verdict. Give each a task id, then "
                "run: tracemart build"
            )
            return
        search = selection.search("Task or question")
    _show_record(marts, scope)
    shown = url_filters.choose_shown(_SHOWN)
    _show_caveats(marts, scope.runs)
    rows = f"from ({_TASKS}) where {_SHOWN[shown][1]}"
    questions = "(select dataset, task_id, question from dim_tasks) using (dataset, task_id)"
    if search:
        rows = f"""
            select * exclude (question) from ({rows}) left join {questions}
            where {url_filters.holds_search("task_id", "question")}
        """
    parameters = {"runs": scope.runs, "search": search}
    runs = marts.values(
        "select run from task_outcomes where run in $runs "
        f"group by 1 order by sum(successes / trials) desc, 1 limit {_MOST_RUNS}",
        runs=scope.runs,
    )
    note = "A task is flaky where one run both solved and failed it. Click a cell for its trials."
    if len(runs) < len(scope.runs):
        note += f" The best {len(runs)} runs have a column. Choose runs to see others."
    style = "tm-cell tm-upright" if len(runs) > _MOST_HORIZONTAL_HEADINGS else "tm-cell"
    meaning = "The trials that the run solved, of those that it has."
    outcomes = (
        "(select dataset, task_id, run, successes, trials from task_outcomes where run in $runs)"
    )
    Table(
        "Tasks by runs",
        "task_outcomes",
        Query(
            rows, parameters, "successes / trials, trials desc, dataset, length(task_id), task_id"
        ),
        [
            Column("Task", _task, "task_id", "tm-task"),
            Column("Solved", _solved, "successes", "tm-number"),
            *(
                Column(label, partial(_cell, run), style=style, meaning=meaning)
                for run, label in marts.labels(runs, 30).items()
            ),
        ],
        note=note,
        empty="No task fits. Clear the search, or show all.",
        with_details=partial(_with_outcomes, marts, runs),
        download=Query(
            f"from (select dataset, task_id from ({rows})) left join {questions} "
            f"join {outcomes} using (dataset, task_id)",
            parameters,
            "dataset, task_id, run",
        ),
        style="tm-grid",
    ).show(marts)


def _show_record(marts: Marts, scope: Scope) -> None:
    [row] = marts.rows(f"{url_filters.count_each(_SHOWN)} from ({_TASKS})", runs=scope.runs)

    def count(key: str) -> object:
        to = targets.to("tasks", scope=scope, show=key)
        return linked(number(row[key]), row, to if row[key] else None)

    were = {key: " was" if row[key] == 1 else " were" for key in row}
    flaky = [count("flaky"), were["flaky"], " both solved and failed by one run."]
    show_lead(
        join(
            [count("unsolved"), f" of {plural(row['all'], 'task')}{were['unsolved']} never solved"]
        ),
        join(
            [
                *(count("solved"), were["solved"], " solved in every trial, and "),
                *(count("mixed"), " in some. "),
                *(flaky if row["flaky"] else []),
            ]
        ),
    )


def _show_caveats(marts: Marts, runs: list[str]) -> None:
    query = """
        select run_a, run_b, caveat, count(*) over () as pairs from run_comparisons
        where run_a in $runs and run_b in $runs and run_a < run_b and caveat is not null
        order by length(caveat) desc, run_a, run_b limit 1
    """
    for row in marts.rows(query, runs=runs):
        pair = link(f"{row['run_a']} and {row['run_b']}", "compare", a=row["run_a"], b=row["run_b"])
        lead = f"There is a caveat on {plural(row['pairs'], 'pair')} of these runs, as on "
        notice(join([lead, pair, ": ", row["caveat"]]), tone="warning")


def _with_outcomes(marts: Marts, runs: list[str], tasks: list[Row]) -> list[Row]:
    shown = {"runs": runs, "shown": [task["task_id"] for task in tasks]}
    found = {(task["dataset"], task["task_id"]): task | {"outcomes": {}} for task in tasks}
    for row in marts.rows("from task_outcomes where run in $runs and task_id in $shown", **shown):
        if task := found.get((row["dataset"], row["task_id"])):
            task["outcomes"][row["run"]] = row
    for row in marts.rows("from dim_tasks where task_id in $shown", **shown):
        if task := found.get((row["dataset"], row["task_id"])):
            task["question"] = row["question"]
    return list(found.values())


def _task(task: Row) -> Html:
    if not task.get("question"):
        return collapsible(task["task_id"], 60)
    return join([collapsible(task["question"], 70), tag("small", "task ", task["task_id"])])


def _solved(task: Row) -> Html:
    remark = "never" if not task["successes"] else "flaky" if task["runs_flaky"] else None
    return join([f"{task['successes']:,} of {task['trials']:,}", remark and tag("small", remark)])


def _cell(run: str, task: Row) -> Html:
    if not (outcome := task["outcomes"].get(run)):
        return muted("·")
    solved, trials = outcome["successes"], outcome["trials"]
    tone, sign = (
        ("warning", "~") if outcome["is_flaky"] else ("good", "✓") if solved else ("bad", "✕")
    )
    listed = targets.answers if outcome["basis"] == "answers" else targets.sessions
    text = linked(sign if trials == 1 else f"{solved}/{trials}", outcome, listed("task_id"))
    return tag("div", text, class_=f"tm-{tone}", title=f"{run}: {solved} of {trials}")
