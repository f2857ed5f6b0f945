"""Give all of a table's columns their roles."""

from collections.abc import Callable

from ....source import Source
from .answers import choose_answer_and_truth
from .choice import Choice, Columns
from .contents import contents_of
from .figures import choose_scores, choose_usage
from .labels import choose_labels
from .repeats import tell_repeats_apart
from .survey import Survey
from .verdicts import choose_verdict, holds_grades


def choose_columns(
    survey: Survey,
    source: Source,
    *,
    is_one_task: bool = False,
    is_confirmed: Callable[[Columns, str], bool] = lambda *_: False,
) -> Columns:
    choice = Choice(survey, source.keys, is_one_task)
    choose_labels(choice)
    choose_answer_and_truth(choice, source.is_declared or source.is_named_metadata)
    choice.take("error", *choice.candidates("error"))
    choose_verdict(choice, is_confirmed)
    choose_usage(choice)
    choose_scores(choice)
    columns = choice.columns
    marks = (*columns.keys["verdict"], *columns.scores)
    columns.graded = {key for key in marks if holds_grades(survey, key)}
    if not is_one_task:
        tell_repeats_apart(choice)
    if columns.answer_kind == "final" and columns.scores and not columns.keys["verdict"]:
        columns.answer_kind = "reply"  # its authors grade these answers, and don't match them
    if columns.answer_kind == "absent" and is_one_task and not columns.has_outcomes:
        columns.answer_kind = "submission"  # what a crashed task leaves behind
    columns.contents = contents_of(choice, source)
    return columns
