"""Score a file of answers in Python alone, with the figures that a build would give."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tracemart.errors import TracemartError
from tracemart.formatting.problems import describe_problem
from tracemart.ingest import Answer, Input, Problem, discover, read_input, without_copy_marks
from tracemart.settings import Settings, load_settings

from .answer_key import AnswerKey, read_answer_key

Problems = list[tuple[str, Problem]]

_NO_TRUTH = (
    "No answer has a ground truth. Name the right file with --truth. GAIA's is gated: accept its "
    "terms at https://huggingface.co/datasets/gaia-benchmark/GAIA and take the validation split."
)
_ONLY_MATCHED = (
    "These figures come from matching answers with truths. `tracemart build` goes by the rows' own "
    "verdicts where they have some, and leaves prose unscored."
)


def score_answers(
    place: Path, truth_file: Path | None
) -> tuple[dict[str, Mapping[str, Any]], Problems]:
    """Return each run's figures, and the problems with both files."""
    root = place.resolve().parent
    written = load_settings(root)
    settings = replace(written, runs=(), truth=(), references=())
    key, truth_problems = AnswerKey((), settings.answers), list[Problem]()
    if truth_file:
        key, truth_problems = read_answer_key(truth_file, root, settings)
    # Only a build pools files, and finds the truth and the dataset of a file that names none.
    build_only = ["runs"] if truth_file else ["verdict", "datasets", "truth", "runs"]
    key.unapplied = [*key.unapplied, *(name for name in build_only if getattr(written, name))]
    answers, problems = _read_answers(place, settings)
    problems += [(str(truth_file), problem) for problem in truth_problems]
    figures = {run: _figures(key, rows) for run, rows in _by_run(answers).items()}
    if not truth_file and any(map(_build_may_judge_otherwise, answers)):
        problems.append((str(place), Problem(_ONLY_MATCHED, severity="info")))
    if not any(run["scored"] for run in figures.values()):
        problems.append((str(place), Problem(_NO_TRUTH, severity="warning")))
    return figures, problems


def _build_may_judge_otherwise(answer: Answer) -> bool:
    has_own_verdict = answer.stated_verdict is not None and answer.answer_kind != "submission"
    return has_own_verdict or answer.answer_kind == "reply"


def _read_answers(place: Path, settings: Settings) -> tuple[list[Answer], Problems]:
    name = place.resolve().name
    inputs = [Input(name, str(place))]
    if place.is_dir():
        inputs = [item._replace(path=f"{name}/{item.path}") for item in discover(place, settings)]
    answers: list[Answer] = []
    problems: Problems = []
    seen = set()
    for found in sorted(
        inputs, key=lambda found: (without_copy_marks(found.path), len(found.path))
    ):
        rows = read_input(found, settings, reference_format=None).rows
        for row in (row for row in rows if isinstance(row, Answer)):
            if row.answer_kind in ("absent", "unsure"):
                continue
            # As in the models, a task's file that was saved twice counts once.
            content = (without_copy_marks(found.path), row.answer, row.started_at)
            if row.run_source == found.path or content not in seen:
                answers.append(row)
                seen.add(content)
        problems += [(str(found.file), row) for row in rows if isinstance(row, Problem)]
    if not answers:
        advice = (
            f"No answers were found in {place}. Each row needs a task_id (or question) and a "
            "model_answer; for other names, set 'keys' in tracemart.yml."
        )
        raise TracemartError("\n".join([advice, *(describe_problem(*p) for p in problems[:10])]))
    return answers, problems


def _by_run(answers: list[Answer]) -> dict[str, list[Answer]]:
    """Group answers by run. A file that holds several projects or models is several runs."""
    sources: dict[str, list[Answer]] = defaultdict(list)
    for answer in answers:
        sources[answer.run_source].append(answer)
    _join_task_folders(sources)
    runs: dict[str, list[Answer]] = defaultdict(list)
    for source, rows in sources.items():
        is_name_shared = sum(other[0].run == rows[0].run for other in sources.values()) > 1
        name = source if is_name_shared else rows[0].run
        labels = [
            label
            for label in ("project", "model", "variant")
            if len({getattr(row, label) for row in rows} - {None}) > 1
        ]
        for row in rows:
            split = ", ".join(getattr(row, label) or "(unknown)" for label in labels)
            runs[f"{name} ({split})" if split else name].append(row)
    return runs


def _join_task_folders(sources: dict[str, list[Answer]]) -> None:
    """Merge folders of one task each into one run, as the model int_runs__widened does."""
    offers: dict[tuple[str, str], list[list[Answer]]] = defaultdict(list)
    for rows in sources.values():
        if rows[0].wider_run and len({row.task_id or row.question for row in rows}) == 1:
            offers[rows[0].wider_run, rows[0].wider_source or ""].append(rows)
    for (run, source), places in offers.items():
        held = {(rows[0].task_id, rows[0].model, _trial_of(rows[0])) for rows in places}
        fewest = 2 if all(rows[0].is_named_by_task for rows in places) else 3
        if len(held) < len(places) or len(places) < fewest:
            continue
        for rows in places:
            del sources[rows[0].run_source]
            sources[source] += [replace(row, run=run, run_source=source) for row in rows]


def _figures(key: AnswerKey, answers: list[Answer]) -> Mapping[str, Any]:
    truth_keys = {answer.truth_key for answer in answers} - {None}
    trials = []
    for answer in answers:
        given, carried = answer.answer, answer.truth
        if answer.answer_key in truth_keys:  # a crashed task's file, holding only its truth
            given, carried = None, given
        row = key.compare(answer.task_id, given, question=answer.question, fallback_truth=carried)
        trials.append((_trial_of(answer), row))
    return key.figures(trials)


def _trial_of(answer: Answer) -> tuple[int, str | None]:
    return 1 if answer.trial is None else answer.trial, answer.sample
