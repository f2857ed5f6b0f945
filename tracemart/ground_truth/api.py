"""The class `GroundTruth`, which scores answers inside an app or in a pandas DataFrame."""

import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from tracemart.errors import TracemartError
from tracemart.formatting import NOT_AVAILABLE
from tracemart.formatting.accuracy import describe_accuracy
from tracemart.formatting.problems import describe_problem
from tracemart.ingest import ANSWER_KEYS, LABEL_KEYS, as_label, squash
from tracemart.settings import AnswerRules, Settings, load_settings

from .answer_key import AnswerKey, Comparison, read_answer_key

if TYPE_CHECKING:
    import pandas as pd

_DATAFRAME_COLUMNS = {
    "Ground Truth": "actual_answer",
    "Exact Match": "exact_match",
    "Similarity": "similarity_score",
    "Contains Answer": "contains_answer",
    "GAIA Correct": "gaia_correct",
}


class GroundTruth:
    """The right answers of one dataset. Load it once, then compare answers as they arrive."""

    def __init__(self) -> None:
        """Make one without any truth, for when there is no file."""
        self._key = AnswerKey((), AnswerRules())

    @classmethod
    def load(
        cls, file: str | os.PathLike[str], *, workspace: str | os.PathLike[str] | None = None
    ) -> Self:
        """Read a truth file. `workspace` is a folder whose tracemart.yml should apply."""
        settings = Settings() if workspace is None else load_settings(Path(workspace))
        truth = cls()
        truth._key, problems = read_answer_key(Path(file), Path(workspace or "."), settings)
        for problem in problems:
            if problem.severity != "info":
                warnings.warn(describe_problem(str(file), problem), stacklevel=2)
        return truth

    def __len__(self) -> int:
        """Return the number of tasks that have a truth."""
        return len(self._key.tasks_with_truth)

    def compare(
        self, task_id: object, answer: object, *, question: str | None = None
    ) -> Comparison:
        """Score one answer. With None as the `task_id`, `question` finds the task."""
        return self._key.compare(task_id, answer, question=question)

    def add_columns(
        self, frame: "pd.DataFrame", *, task_id: str | None = None, answer: str | None = None
    ) -> "pd.DataFrame":
        """Return a copy with each answer's truth and scores added as columns.

        Those are Ground Truth, Exact Match, Similarity, Contains Answer and GAIA Correct, and are
        N/A where a task has no truth. `task_id` and `answer` name the columns to read, where the
        usual names don't apply.
        """
        comparisons = self._compare_frame(frame, task_id, answer)
        return frame.assign(
            **{
                title: [NOT_AVAILABLE if row.error else getattr(row, name) for row in comparisons]
                for title, name in _DATAFRAME_COLUMNS.items()
            }
        )

    def summary(self, results: "Iterable[Comparison] | pd.DataFrame") -> str:
        """Return the text that `tracemart score` prints. Of a task's answers, only one counts."""
        given: Any = results
        rows = self._compare_frame(given) if hasattr(given, "columns") else given
        return describe_accuracy(self._key.figures([(1, row) for row in rows]))

    def _compare_frame(
        self, frame: "pd.DataFrame", task_id: str | None = None, answer: str | None = None
    ) -> list[Comparison]:
        rows = _answers_in(frame, task_id, answer)
        return [self.compare(task, text, question=question) for task, question, text in rows]


def _answers_in(
    frame: "pd.DataFrame", task_id: str | None, answer: str | None
) -> Iterator[tuple[object, str | None, object]]:
    """Return each row's task id, question and answer."""
    for name in (task_id, answer):
        if name is not None and name not in frame.columns:
            raise TracemartError(f"There is no column '{name}' among {list(frame.columns)}.")
    ids = _column(frame, (task_id,) if task_id else LABEL_KEYS["task_id"])
    questions = _column(frame, LABEL_KEYS["question"])
    answers = _column(frame, (answer,) if answer else (*ANSWER_KEYS, "answer"))
    if len(frame) and (answers is None or (ids is None and questions is None)):
        raise TracemartError(
            f"No task id and answer were found among the columns {list(frame.columns)}. "
            "Name them, as in add_columns(frame, task_id='uid', answer='output')."
        )
    blank = [None] * len(frame)
    return zip(ids or blank, map(as_label, questions or blank), answers or blank, strict=True)


def _column(frame: "pd.DataFrame", names: tuple[str, ...]) -> list[Any] | None:
    titles = {squash(str(title)): title for title in frame.columns}
    for name in names:
        if (title := name if name in frame.columns else titles.get(squash(name))) is not None:
            pairs = zip(frame[title].tolist(), frame[title].isna().tolist(), strict=True)
            return [None if is_missing else value for value, is_missing in pairs]
    return None
