"""Choose the columns of scores, and those of time, tokens and cost."""

import re
from statistics import median

from ....decode.column_names import Rank, has_role, words_of
from ....decode.values import as_float
from ...toolkit.scores import is_score_key
from ...toolkit.verdicts import stated_verdict
from .choice import Choice, Doubt
from .survey import is_mostly
from .verdicts import has_our_marks

TOKEN_FIELDS = ("input_tokens", "output_tokens", "total_tokens")
USAGE_FIELDS = ("seconds", "milliseconds", *TOKEN_FIELDS, "cost_usd")
_UNITS = {
    "milliseconds": re.compile(r"(?:.+_)?(?:ms|millis|milliseconds)"),
    "seconds": re.compile(r"(?:.+_)?(?:s|secs?|seconds)"),
}
# No reply comes in so few milliseconds, so a smaller time with a fraction is in seconds.
_FEWEST_MILLISECONDS = 100
_HIGHEST_RATING = 10
_SHARE = re.compile(r"0,\d+")
_FORMATTED = re.compile(r"[-$€]?\d[\d.,\s]{0,20}(?:%|/\d+|m?s|secs?|seconds|tokens|USD)?")
_DESCRIBES_THE_ROW = re.compile(
    r"(?:.+_)?(?:is|has|use[sd]?|needs?|requires?|enabled?|error)(?:_.+)?|with_.+"
    r"|(?:.+_)?(?:limit_exceeded|limit_reached|truncated|timeout|timed_out)"
)
_OUR_MARK = re.compile(r"exactmatch|similarity|containsanswer|gaia\w+")


def choose_usage(choice: Choice) -> None:
    def numbers(role: str) -> list[str]:
        values = choice.survey.values
        return [
            key for key in choice.candidates(role) if is_mostly(map(_is_a_figure, values(key)))
        ][:1]

    for field in filter(choice.is_open, (*TOKEN_FIELDS, "cost_usd")):
        choice.take(field, *numbers(field))
    if all(map(choice.is_open, _UNITS)):
        for key in numbers("duration"):
            _take_duration(choice, key)


def _take_duration(choice: Choice, key: str) -> None:
    name = choice.survey.names[key]
    values = choice.survey.values(key)
    times = [time for value in values if (time := as_float(value)) is not None]
    if units := [unit for unit, pattern in _UNITS.items() if pattern.fullmatch(words_of(name))]:
        choice.take(units[0], key)
    elif len(times) * 2 <= len(values):
        choice.take("seconds", key)  # Each cell has its own unit, or else gets a warning.
    elif choice.is_one_task:
        return
    elif median(times) < _FEWEST_MILLISECONDS and not all(time.is_integer() for time in times):
        choice.take("seconds", key)
    else:
        alternatives = [{unit: name} for unit in sorted(_UNITS, reverse=True)]
        choice.columns.doubts.append(Doubt(f"'{name}' has no unit.", alternatives))


def choose_scores(choice: Choice) -> None:
    survey, columns = choice.survey, choice.columns
    named = filter(None, map(survey.find, choice.settings.scores))
    columns.scores = list(dict.fromkeys((*named, *columns.scores)))
    is_ours = has_our_marks(survey)
    for key in choice.free:
        name = survey.names[key]
        if key in columns.keys["sample"] or (is_ours and _OUR_MARK.fullmatch(key)):
            continue
        values = survey.values(key)
        if not is_mostly(_is_a_figure(value) or _is_a_verdict(value) for value in values):
            continue
        if is_score_key(name.rpartition(".")[2]):
            columns.scores.append(key)
        elif has_role(name, "not_score", "count") or key == "status":
            continue
        elif has_role(name, "score", "verdict", "success") and not has_role(
            name, "truth", at_least=Rank.LIKELY
        ):
            columns.scores.append(key)
        elif _looks_like_a_score(choice, key):
            columns.likely_scores.append(key)
    columns.scores += columns.likely_scores
    flags = (key for key in columns.scores if not any(map(_is_a_figure, survey.values(key))))
    columns.scores_to_slice_by = {*columns.likely_scores, *flags}


def _is_a_figure(value: object) -> bool:
    """Return whether a cell is meant as a number. One such as `0,5` gets a warning later."""
    is_formatted = isinstance(value, str) and _FORMATTED.fullmatch(value.strip()) is not None
    return is_formatted or as_float(value) is not None


def _is_a_verdict(value: object) -> bool:
    return stated_verdict(value) is not None and len(str(value)) > 1


def _looks_like_a_score(choice: Choice, key: str) -> bool:
    """Return whether a column of an unknown name holds shares, ratings or passes."""
    survey = choice.survey
    name = survey.names[key]
    roles = ("answer", "truth", "either", "task_id", "variant", "category", "attempt", "person")
    if has_role(name, *roles) or _DESCRIBES_THE_ROW.fullmatch(words_of(name)):
        return False
    # In a submission for a scorer, small numbers and flags describe the task.
    columns = choice.columns
    is_wanted = columns.answer_kind != "submission" or columns.rank("answer") > Rank.USUAL
    values = survey.values(key)
    if not is_mostly(
        _is_a_verdict(v) or as_float(v) is not None or _SHARE.fullmatch(str(v)) is not None
        for v in values
    ):
        return False
    if choice.is_one_task:
        return is_wanted and "." not in key
    numbers = [n for value in values if (n := as_float(value)) is not None]
    if numbers and not 0 <= min(numbers) <= max(numbers) <= _HIGHEST_RATING:
        return False
    if len(set(numbers)) == 1 and not numbers[0].is_integer():
        return False  # It is a setting of the run.
    is_a_share = any(not number.is_integer() for number in numbers) and max(numbers) <= 1
    return is_a_share or is_wanted
