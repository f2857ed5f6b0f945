"""Choose the column of the verdict. Of two that disagree, neither is chosen."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ....decode.column_names import Rank, words_of
from ....decode.values import as_float, as_label
from ...toolkit.placeholders import is_blank
from ...toolkit.verdicts import stated_verdict
from .choice import Choice, Columns, Doubt
from .survey import Survey, share_of

# With these two, `add_columns` wrote the table's other marks, and they are ours.
_OUR_MARKS = frozenset({"containsanswer", "similarity"})
_PLAIN_GRADES = frozenset({"pass", "passed", "correct", "incorrect"})
_MOST_GRADES = 8
# These grades say that there is no verdict, or that it may be a pass as well.
_OPEN_GRADE = re.compile(
    r"(?:(?:api|judge|grader|eval\w*|infra\w*|network|connection|request)_)?error(?:_.+)?"
    r"|(?:.+_)?(?:skip\w*|unknown|unclear|n_?a|nan|none|null|pending|todo|review|manual"
    r"|ungraded|unscored)(?:_.+)?"
    r"|(?!(?:not|partial\w*|partly)_)(?:.+_)?(?:correct|pass\w*)(?:_.+)?|"
)


def has_our_marks(survey: Survey) -> bool:
    return survey.names.keys() >= _OUR_MARKS


def choose_verdict(choice: Choice, is_confirmed: Callable[[Columns, str], bool]) -> None:
    """`is_confirmed` says whether a column gives the totals that the file states."""
    survey, columns = choice.survey, choice.columns
    if choice.is_open("verdict"):
        rivals = _candidates(choice)
        if _disagree(survey, rivals):
            rivals = [key for key in rivals if is_confirmed(columns, key)] or rivals
        if _disagree(survey, rivals):
            choice.doubt("verdict", rivals)
            columns.verdict_kind = "unsure"
        elif rivals:
            _take(choice, rivals[0])
        else:
            _without_candidates(choice)
    else:
        columns.verdict_kind = "chosen"


def verdict_in(columns: Columns, key: str, value: object) -> bool | None:
    """Return a cell's verdict. Of grades such as `correct` and `refused`, the best passes."""
    verdict = stated_verdict(value)
    if verdict is None and key in columns.graded and isinstance(value, str):
        return None if _OPEN_GRADE.fullmatch(words_of(value[:100])) else False
    return verdict


def fails_an_answer(columns: Columns, row: Mapping[str, Any], key: str) -> bool:
    """Return whether a flag is false for a task that ran, so that it must judge the answer."""
    has_error = any(
        not is_blank(row.get(error)) and stated_verdict(row[error]) is not False
        for error in columns.keys["error"]
    )
    answers = (as_label(row.get(answer)) or "" for answer in columns.keys["answer"])
    is_answered = not columns.keys["answer"] or any(
        text and not text.lower().startswith(("error", "[error", "exception")) for text in answers
    )
    return stated_verdict(row.get(key)) is False and is_answered and not has_error


def _candidates(choice: Choice) -> list[str]:
    """Return the columns that are equally likely to hold the verdict."""
    survey, columns = choice.survey, choice.columns
    named = choice.candidates("verdict", Rank.CLEAR if has_our_marks(survey) else Rank.ANY)
    marks = [key for key in named if _holds_verdicts(survey, key)]
    # A check of one aspect, which only some tasks have, is no verdict on the run.
    marks = [
        key
        for key in marks
        if choice.rank(key, "verdict") < Rank.LIKELY
        or len(survey.values(key)) * 2 > len(survey.rows)
    ]
    best = choice.rank(marks[0], "verdict") if marks else Rank.NONE
    rivals = [key for key in marks if choice.rank(key, "verdict") == best]
    if best > Rank.CLEAR:
        graded = [key for key in choice.candidates("grade") if holds_grades(survey, key)]
        rivals += [key for key in choice.surest(graded, "grade") if key not in rivals]
    if (rivals or not choice.is_one_task) and (best > Rank.USUAL or columns.keys["answer"]):
        rivals += [
            key
            for key in _flags(choice)
            if any(fails_an_answer(columns, row, key) for row in survey.rows)
        ]
    fullest = max((len(survey.values(key)) for key in rivals), default=0)
    filled = [key for key in rivals if len(survey.values(key)) * 2 > fullest]
    return sorted(filled, key=lambda key: -len(survey.values(key)))


def _take(choice: Choice, key: str) -> None:
    # Another task's file may show the column to be graded, or a rival to differ.
    may_change = choice.is_one_task and len(choice.candidates("verdict") + _flags(choice)) > 1
    is_a_score = choice.rank(key, "verdict") == Rank.CLEAR and choice.survey.is_numeric(key)
    choice.take("verdict", key)
    if is_a_score or may_change:
        choice.columns.scores.append(key)


def _without_candidates(choice: Choice) -> None:
    """Deal with a flag of success that no row shows to be a verdict, and with a graded score."""
    survey, columns, flags = choice.survey, choice.columns, _flags(choice)
    is_the_only_result = not columns.keys["answer"] and not any(
        survey.is_numeric(key) for key in choice.candidates("score")
    )
    if choice.is_one_task and any(map(survey.is_numeric, choice.candidates("verdict"))):
        columns.verdict_kind = "unsure"  # Other tasks may have 0 or 1 there.
    elif flags and (choice.is_one_task or (is_the_only_result and flags[0] != "ok")):
        choice.take("verdict", flags[0])
        if choice.is_one_task:
            columns.scores.append(flags[0])
            columns.verdict_kind = "ran" if columns.keys["answer"] else "flagged"
    elif flags and not columns.keys["truth"]:
        name = survey.names[flags[0]]
        statement = f"'{name}' may only say that the task ran, so it is no verdict."
        columns.doubts.append(Doubt(statement, [{"verdict": name}]))


def _flags(choice: Choice) -> list[str]:
    return [key for key in choice.candidates("success") if _holds_verdicts(choice.survey, key)]


def _holds_verdicts(survey: Survey, key: str) -> bool:
    values = survey.values(key)
    others = [value for value in values if stated_verdict(value) is None]
    is_a_choice = any(len(str(value)) == 1 and str(value).isalpha() for value in others)
    if is_a_choice or any(as_float(value) is not None for value in others):
        return False
    is_plain = share_of(stated_verdict(value) is not None for value in values) >= 0.5
    return is_plain or holds_grades(survey, key)


def holds_grades(survey: Survey, key: str) -> bool:
    grades = {words_of(str(value)[:100]).removesuffix("_answer") for value in survey.values(key)}
    return len(grades) <= _MOST_GRADES and not grades.isdisjoint(_PLAIN_GRADES)


def _disagree(survey: Survey, keys: list[str]) -> bool:
    verdicts = ({stated_verdict(row.get(key)) for key in keys} for row in survey.rows)
    return len(keys) > 1 and any(found >= {True, False} for found in verdicts)
