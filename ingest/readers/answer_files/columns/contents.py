"""Decide from its columns' roles whether a table is a run, ground truth or neither."""

import re
from typing import NamedTuple

from ....decode.column_names import Rank, has_role, words_of
from ....source import Source, stem_of
from ..side_files import is_log_of_events, is_named_as_output, is_named_as_side_file
from .choice import Choice, Columns, Contents
from .figures import TOKEN_FIELDS, USAGE_FIELDS

_NAMED_AS_RESULTS = re.compile(r"result|eval|bench|pred|answer|respons|output|judg|graded|runs?\b")
_NAMED_AS_DATASET = re.compile(
    r"(?<![a-z])(?:questions|dataset|train|test_?set|faqs?|qa_pairs|problems|golden)(?![a-z])"
    r"|^(?:test|dev|val|valid|validation|data)$"
)
# Inspect Scout's scans have an `input` and an `answer`, but those are a scanner's on another run.
_OF_A_SCAN = frozenset({"transcriptid", "scannername"})
_MOST_BENCHMARKS = 20
_OF_A_TRAINING = re.compile("loss|epoch|fold|step$|learningrate")
_ID_OF_ANYTHING = re.compile(r"(?:.+\.)?(?:u?u?id|pid|\(?key\)?|uniqueid|item\w+|case\w*)")


class _Signs(NamedTuple):
    """What speaks for a run in a table that lacks the usual names."""

    # The rows are about tasks or questions, and not about things with any id.
    has_clear_task: bool
    has_verdict: bool
    has_named_scores: bool
    # It has a model, tokens or a metric of evaluation, or its file or folder is named for results.
    is_of_an_evaluation: bool


def contents_of(choice: Choice, source: Source) -> Contents:
    columns, keys = choice.columns, choice.columns.keys
    if columns.names.keys() >= _OF_A_SCAN:
        return "other"
    if keys["truth"] and columns.has_task and (source.is_declared or source.is_named_metadata):
        return "truth"
    if columns.has_usual_answers and (columns.has_task or choice.is_one_task):
        return "possible answers" if _may_be_a_dataset(columns, source) else "run"
    if keys["verdict"] and "verdict" in columns.chosen:
        return "run"
    has_marks = _has_metrics(columns) or (columns.scores and is_named_as_output(source))
    if keys["truth"] and columns.has_task and not (columns.has_outcomes or has_marks):
        return _with_only_truths(choice)
    has_answer = bool(keys["answer"]) or columns.answer_kind == "unsure"
    is_checked = columns.rank("verdict") == Rank.USUAL or (
        keys["truth"] and _truth_rank(columns) <= Rank.LIKELY
    )
    if has_answer and is_checked:
        return "run"
    if is_named_as_side_file(source) or is_log_of_events(source):
        return "other"
    place = "/".join(source.path.lower().split("/")[-2:])
    signs = _Signs(
        has_clear_task=_has_clear_task(columns),
        has_verdict=bool(keys["verdict"]) or columns.verdict_kind == "unsure",
        has_named_scores=len(columns.scores) > len(columns.likely_scores),
        is_of_an_evaluation=any(keys[field] for field in ("model", *TOKEN_FIELDS))
        or _has_metrics(columns)
        or _NAMED_AS_RESULTS.search(place) is not None,
    )
    return _with_answers(columns, source, signs) if has_answer else _with_marks(choice, signs)


def _with_only_truths(choice: Choice) -> Contents:
    rank = _truth_rank(choice.columns)
    if choice.is_one_task:  # This is what a crashed task leaves behind.
        return "run" if rank == Rank.USUAL else "other"
    is_truth = rank == Rank.USUAL or (rank <= Rank.LIKELY and _has_clear_task(choice.columns))
    return "truth" if is_truth else "other"


def _with_answers(columns: Columns, source: Source, signs: _Signs) -> Contents:
    is_a_models = columns.rank("answer") <= Rank.REPLY or signs.is_of_an_evaluation
    is_judged = signs.has_verdict or signs.has_named_scores or bool(columns.keys["truth"])
    if is_judged and (is_a_models or signs.has_clear_task):
        return "run"
    # Training data has an `output` or a `completion` for each prompt too.
    is_a_reply = is_a_models or columns.key("answer") == "response"
    if is_a_reply and signs.has_clear_task and not _may_be_a_dataset(columns, source):
        return "run"
    return "possible answers" if columns.has_task else "other"


def _with_marks(choice: Choice, signs: _Signs) -> Contents:
    columns = choice.columns
    has_scores = signs.has_named_scores or (columns.scores and signs.is_of_an_evaluation)
    is_a_summary = choice.survey.has("count") and not (
        columns.has_task and (signs.has_verdict or columns.rank("task_id") <= Rank.LIKELY)
    )
    if is_a_summary or not (signs.has_verdict or has_scores):
        return "other"
    if signs.has_clear_task or (columns.keys["truth"] and signs.is_of_an_evaluation):
        return "run"
    # A help desk's tickets are `resolved` too.
    has_clear_verdict = (
        columns.rank("verdict") == Rank.USUAL and columns.key("verdict") != "resolved"
    )
    if choice.survey.has("person"):
        is_run = False
    elif choice.is_one_task:
        is_run = columns.has_task and has_clear_verdict
    elif signs.has_verdict:
        is_placed = columns.has_task or columns.keys["model"]
        is_run = has_clear_verdict or bool(is_placed and signs.is_of_an_evaluation)
    else:
        is_run = _has_a_row_for_each_task(choice) and signs.is_of_an_evaluation
    return "run" if is_run else "other"


def _has_a_row_for_each_task(choice: Choice) -> bool:
    """Return whether a table of scores is neither a leaderboard nor the log of a training."""
    columns, survey = choice.columns, choice.survey
    is_an_id = (columns.key("task_id") or "").endswith("id")
    if is_an_id or columns.rank("task_id") <= Rank.LIKELY or columns.keys["question"]:
        return True
    models = survey.distinct(columns.key("model") or "")
    is_a_training = any(_OF_A_TRAINING.search(key) for key in survey.names)
    has_only_scores = len(columns.scores) == len(survey.names) > 1 and len(survey.rows) > 2
    is_long = 0 < models * _MOST_BENCHMARKS < len(survey.rows)
    return (has_only_scores or is_long) and not is_a_training


def _truth_rank(columns: Columns) -> int:
    """Return how surely the truth's column is named. GAIA's `Final answer` is a usual name too."""
    return (
        Rank.USUAL
        if "truth" in columns.chosen
        else min(columns.rank("truth"), columns.rank("truth", "either"))
    )


def _has_clear_task(columns: Columns) -> bool:
    is_of_tasks = not _ID_OF_ANYTHING.fullmatch(columns.key("task_id") or "")
    return (
        (columns.rank("task_id") <= Rank.LIKELY and is_of_tasks)
        or columns.rank("question") <= Rank.LIKELY
        or not columns.chosen.isdisjoint(("task_id", "question"))
    )


def _has_metrics(columns: Columns) -> bool:
    return any(has_role(columns.names[key], "metric") for key in columns.scores)


def _may_be_a_dataset(columns: Columns, source: Source) -> bool:
    """Return whether these are questions with their right answers, as far as the names show."""
    name = words_of(stem_of(source))
    is_so_named = _NAMED_AS_DATASET.search(name) and not _NAMED_AS_RESULTS.search(name)
    is_a_result = any(columns.keys[field] for field in ("truth", "verdict", "model", *USAGE_FIELDS))
    is_bare = columns.rank("answer") > Rank.REPLY and "answer" not in columns.chosen
    return bool(is_so_named) and is_bare and not is_a_result and not _has_metrics(columns)
