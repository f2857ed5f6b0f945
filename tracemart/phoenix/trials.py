"""Convert the marts to the examples, trials and summaries of Phoenix's experiments."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import timedelta

from tracemart.formatting import percent, plural, share
from tracemart.warehouse.reader import Row

from . import evaluations
from .evaluations import Evaluation
from .marts import Marts, Subject
from .values import Json, storable

_ACCURACY_COLUMNS = (
    "correct_by, answers, scored, correct, accuracy, accuracy_low, accuracy_high, "
    "tasks, tasks_scored, coverage, accuracy_over_all_tasks"
)
_SUCCESS_COLUMNS = (
    "sessions, sessions_scored, successes, success_rate, sessions_counted, "
    "success_rate_over_all_sessions"
)


@dataclass(frozen=True)
class Trial:
    """One trial of a task: a counted answer, a session, or an answer with its session."""

    subject: Subject
    answer: Row | None
    session: Row | None

    @property
    def row(self) -> Row:
        return self.answer or self.session or {}

    @property
    def output(self) -> Json:
        given = {"answer": self.answer["predicted_answer"]} if self.answer else {}
        output: Json = storable(given or {"session": self.row["session"]})
        return output

    @property
    def duration(self) -> timedelta:
        return timedelta(milliseconds=(self.subject.session or {}).get("duration_ms") or 0)

    @property
    def evaluations(self) -> list[Evaluation]:
        of_answer = evaluations.of_answer(self.answer) if self.answer else []
        return of_answer + (self.subject.session_evaluations if self.session else [])


# By task and repetition.
Trials = dict[tuple[str, int], Trial]


def trials_of(subjects: list[Subject]) -> dict[str, dict[str, Trials]]:
    """Return the trials by dataset, then run. A session without a task is in no experiment."""
    trials = []
    for subject in subjects:
        session = subject.session
        for answer in subject.answers:
            if answer["is_counted"]:
                is_own = session is not None and session["run"] == answer["run"]
                trials.append(Trial(subject, answer, session if is_own else None))
                session = None if is_own else session
        if session:
            trials.append(Trial(subject, None, session))
    found: dict[str, dict[str, Trials]] = defaultdict(lambda: defaultdict(dict))
    repetitions: Counter[tuple[str, str, str]] = Counter()
    for trial in sorted(trials, key=lambda trial: (not trial.answer, trial.row["trial"] or 0)):
        run, task = trial.row["run"], storable(trial.row["task_id"])
        if task is not None:
            dataset = trial.row["dataset"] or f"tasks of {run}"
            repetitions[dataset, run, task] += 1
            found[dataset][run][task, repetitions[dataset, run, task]] = trial
    return found


def examples_of(marts: Marts, dataset: str, runs: dict[str, Trials]) -> dict[str, Json]:
    """Return the examples by task: the dataset's own, and others that a run has a trial of."""
    tasks = {task: trial.row for trials in runs.values() for (task, _), trial in trials.items()}
    query = "from dim_tasks where dataset = ?"
    tasks |= {storable(row["task_id"]): row for row in marts.rows(query, dataset)}
    return {
        task: storable(
            {
                "input": {"task_id": task, "question": row.get("question")},
                "output": {"answer": row.get("actual_answer")},
                "metadata": {"level": row.get("level")},
            }
        )
        for task, row in sorted(tasks.items())
    }


def experiment_summary(marts: Marts, run: str, trials: Trials, examples: dict[str, Json]) -> Json:
    """Return the name, description and metadata of a run's experiment."""
    figures = {name: marts.runs[run][name] for name in ("run", "project", "model")}
    text = ""
    done, tasks = len({task for task, _ in trials}), len(examples)
    for row in marts.rows(f"select {_SUCCESS_COLUMNS} from success_rates where run = ?", run):
        figures |= row
        rate = row["success_rate_over_all_sessions"]
        text = f"Success {share(row['successes'], row['sessions_counted'], rate)}"
        text += f"; {plural(row['sessions'], 'session')} in all"
    for row in marts.rows(f"select {_ACCURACY_COLUMNS} from answer_accuracy where run = ?", run):
        figures |= row
        text = f"Accuracy {share(row['correct'], row['scored'], row['accuracy'])}"
        if row["scored"]:
            done, tasks = row["tasks_scored"], row["tasks"]
            text += f"; {percent(row['accuracy_over_all_tasks'])} over all {tasks} tasks"
    # Phoenix's charts average what a run answered, so skipping hard tasks would look like a lead.
    name = run if done >= tasks else f"{run} ({done} of {tasks} tasks)"
    metadata = figures | {"evaluator": evaluations.EVALUATOR}
    found: Json = storable({"name": name, "description": text, "metadata": metadata})
    return found
