"""Score answers in Python alone. Tests hold the results equal to those of the dbt models."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from tracemart.errors import TracemartError
from tracemart.formatting.problems import describe_problem
from tracemart.ingest import Input, Problem, Task, as_answer, as_label, id_from_question, read_input
from tracemart.scoring.answers import gaia_verdict, normalize_text, similarity
from tracemart.settings import AnswerRules, Settings


@dataclass(frozen=True)
class Comparison:
    """One answer against its truth. Without a truth, the scores are None and `error` says why."""

    task_id: str | None
    predicted_answer: str | None
    actual_answer: str | None = None
    exact_match: bool | None = None
    similarity_score: float | None = None
    contains_answer: bool | None = None
    gaia_correct: bool | None = None
    error: str | None = None

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


class AnswerKey:
    """One dataset's tasks, and the rules that its answers are scored by.

    If any tasks are `listed`, the figures cover only those. `unapplied` names the settings that a
    build would apply to these answers, and that this can't.
    """

    def __init__(
        self,
        tasks: Iterable[Task],
        rules: AnswerRules,
        listed: Iterable[str] = (),
        unapplied: Sequence[str] = (),
    ) -> None:
        self.unapplied = unapplied
        self._rules = rules
        self._listed = set(listed)
        self._tasks = {task.task_id: task for task in tasks}
        self._lookups: dict[str, list[Task]] = defaultdict(list)
        for task in self._tasks.values():
            self._lookups[_id_lookup(task.task_id)].append(task)
            self._lookups[f"question:{id_from_question(task.question)}"].append(task)

    @property
    def tasks_with_truth(self) -> set[str]:
        tasks = {task.task_id for task in self._tasks.values() if _usable(task.answer)}
        return tasks & (self._listed or tasks)

    def compare(
        self,
        task_id: object,
        answer: object,
        *,
        question: str | None = None,
        fallback_truth: str | None = None,
    ) -> Comparison:
        """Score one answer against its task's truth.

        Without a `task_id`, `question` finds the task. `fallback_truth` is used if the task has no
        truth.
        """
        given_id, text = as_label(task_id), as_answer(answer)
        task = self._find(given_id, question)
        found_id = task.task_id if task else given_id or id_from_question(question)
        truth = _usable(task.answer if task else None) or _usable(fallback_truth)
        if truth is None:
            is_known = task is not None or fallback_truth is not None
            withheld = "The ground truth is empty or withheld"
            error = withheld if is_known else "No ground truth was found for this task"
            return Comparison(found_id, text, error=error)
        if text is None or not text.strip():
            return Comparison(found_id, text, truth, False, 0.0, False, False)
        given, wanted = normalize(text, truth, self._rules)
        return Comparison(
            found_id,
            text,
            truth,
            exact_match=given == wanted,
            similarity_score=similarity(given, wanted),
            contains_answer=wanted in given,
            gaia_correct=gaia_verdict(text, truth),
        )

    def figures(self, trials: Sequence[tuple[Hashable, Comparison]]) -> Mapping[str, Any]:
        """Return the main columns of `answer_accuracy`, from each answer with its trial."""
        rules = self._rules
        trials = [each for each in trials if not self._listed or each[1].task_id in self._listed]
        ordered = reversed(trials) if rules.counted_attempt == "first" else trials
        counted = {(row.task_id, trial): row for trial, row in ordered}
        scored = [row for row in counted.values() if not row.error]
        correct_by = rules.correct_by or "gaia_correct"
        verdicts: dict[str | None, list[bool]] = defaultdict(list)
        for row in scored:
            verdicts[row.task_id].append(getattr(row, correct_by))
        tasks = len(self.tasks_with_truth | verdicts.keys())
        solved = sum(sum(task) / len(task) for task in verdicts.values())
        similarities = [row.similarity_score or 0 for row in scored]
        return {
            "answers": len(counted),
            "uncounted_attempts": len(trials) - len(counted),
            "scored": len(scored),
            "unscored": len(counted) - len(scored),
            "exact_matches": sum(bool(row.exact_match) for row in scored),
            "avg_similarity": sum(similarities) / len(scored) if scored else None,
            "contains_matches": sum(bool(row.contains_answer) for row in scored),
            "gaia_matches": sum(bool(row.gaia_correct) for row in scored),
            "correct": sum(map(sum, verdicts.values())),
            "correct_by": correct_by,
            "tasks": tasks,
            "tasks_scored": len(verdicts),
            "accuracy": solved / len(verdicts) if scored else None,
            "accuracy_over_all_tasks": solved / tasks if scored else None,
            "counted_attempt": rules.counted_attempt,
            "unapplied_settings": self.unapplied,
        }

    def _find(self, task_id: str | None, question: str | None) -> Task | None:
        if task_id in self._tasks:
            return self._tasks[task_id]
        candidates = self._lookups.get(_id_lookup(task_id), []) if task_id else []
        if not candidates and question is not None:
            candidates = self._lookups.get(f"question:{id_from_question(question)}", [])
        return candidates[0] if len(candidates) == 1 else None


def read_answer_key(file: Path, root: Path, settings: Settings) -> tuple[AnswerKey, list[Problem]]:
    """Read a truth file, and return its key and its problems.

    `root` is the workspace of the settings, which name a dataset by its path there.
    """
    whole, root = file.resolve(), root.resolve()
    path = (whole.relative_to(root) if whole.is_relative_to(root) else whole).as_posix()
    rows = read_input(Input(path, str(file), declared_as="truth"), settings, None).rows
    problems = [row for row in rows if isinstance(row, Problem)]
    tasks = [row for row in rows if isinstance(row, Task)]
    if not tasks:
        raise TracemartError("\n".join(describe_problem(str(file), item) for item in problems))
    rules = settings.answers
    if own := settings.datasets.get(tasks[0].dataset):
        rules = replace(rules, correct_by=own.correct_by or rules.correct_by)
    # The score that decides a verdict may stand in any file of the workspace, or in a dbt model.
    unapplied = ["verdict"] if settings.verdict or (own and own.verdict) else []
    return AnswerKey(tasks, rules, own.tasks if own else (), unapplied), problems


def normalize(answer: str, truth: str, rules: AnswerRules) -> tuple[str, str]:
    """Return both texts normalised. Rules that would erase the whole truth apply to neither."""
    replacements = [(rule.pattern, rule.replace) for rule in rules.replacements]
    if bare_truth := normalize_text(truth, replacements, rules.deleted_characters):
        return normalize_text(answer, replacements, rules.deleted_characters), bare_truth
    return normalize_text(answer), normalize_text(truth)


def _id_lookup(task_id: str) -> str:
    """Return the key that an id is looked up by. A dataframe with gaps writes 17 as 17.0."""
    return "id:" + re.sub(r"\A(-?[0-9]+)\.0\Z", r"\1", task_id.lower())


def _usable(truth: str | None) -> str | None:
    return None if truth is None or truth.strip() in ("", "?") else truth
