"""Find the tasks and answers in a pandas DataFrame, without importing pandas."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tracemart.errors import TracemartError
from tracemart.ingest import ANSWER_KEYS, OTHER_KEYS, as_label, squash

if TYPE_CHECKING:
    import pandas as pd


def answers_in(
    frame: "pd.DataFrame", task_id: str | None, answer: str | None
) -> Iterator[tuple[object, str | None, object]]:
    """Each row's task id, question and answer."""
    for name in (task_id, answer):
        if name is not None and name not in frame.columns:
            raise TracemartError(f"There is no column '{name}' among {list(frame.columns)}.")
    ids = _column(frame, (task_id,) if task_id else OTHER_KEYS["task_id"])
    questions = _column(frame, OTHER_KEYS["question"])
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
