"""Choose the columns of the answer and the truth."""

import re
from collections.abc import Callable

from ....decode.column_names import ANSWER_KEYS, Rank, has_role, words_of
from ....decode.values import as_answer, squash
from ....rows import AnswerKind
from ...toolkit.fields import unpacked
from ...toolkit.verdicts import stated_verdict
from .choice import MOST_CANDIDATES, Choice, Doubt
from .survey import Survey, is_mostly, share_of, text_in
from .verdicts import holds_grades

_NEARLY_ALL = 0.9


def choose_answer_and_truth(choice: Choice, is_truth_file: bool) -> None:
    survey, columns = choice.survey, choice.columns
    truths, answers, unclear = (_texts(choice, role) for role in ("truth", "answer", "either"))
    # An `actual_answer` is the truth, except beside an expected one.
    if "actualanswer" in truths and not (answers or unclear) and len(truths) > 1:
        truths.remove("actualanswer")
        answers = ["actualanswer"]
    if "finalanswer" in unclear and survey.is_spelled_as_in_gaia():
        unclear.remove("finalanswer")
        truths.insert(sum(choice.rank(key, "truth") == Rank.USUAL for key in truths), "finalanswer")
    if "classification" in answers and not truths:
        answers.remove("classification")  # Alone, it is as likely a judge's label.
    has_answer = bool(columns.keys["answer"]) or "answer" in columns.chosen
    clear = [] if has_answer else [k for k in answers if choice.rank(k, "answer") < Rank.REPLY]
    has_truth = bool(columns.keys["truth"]) or any(_is_sure_truth(choice, key) for key in truths)
    if unclear and _is_beside(choice, unclear[0], [*columns.keys["answer"], *clear]):
        truths = truths if has_truth else unclear[:1]
    elif unclear and is_truth_file and not has_truth:
        truths = unclear[:1]
    elif unclear and not has_answer:
        truths = [key for key in truths if choice.rank(key, "truth") < Rank.WEAK]
        replies = [key for key in answers if key not in clear]
        answers, truths = _place_unclear(choice, clear + unclear, replies, truths)
    if not has_answer and not answers and truths:
        answers = _answers_by_values(choice, truths[0])
    if choice.is_open("answer"):
        _take(choice, "answer", answers, [*columns.keys["truth"], *truths])
    if choice.is_open("truth"):
        truths = [key for key in truths if key not in columns.keys["answer"]]
        _take(choice, "truth", truths or _namesake(choice), list(columns.keys["answer"]))
    columns.answer_kind = _kind(choice)


def _texts(choice: Choice, role: str) -> list[str]:
    """Return the candidates whose values fit. Under the usual names, any value does."""
    survey = choice.survey

    def fits(key: str) -> bool:
        name, rank = survey.names[key], choice.rank(key, role)
        if survey.is_nested(key):
            return rank == Rank.USUAL and not any(
                other.startswith(f"{key}.") and has_role(inner, role, "either", at_least=Rank.CLEAR)
                for other, inner in survey.names.items()
            )
        if rank <= Rank.CLEAR:
            return True
        is_a_mark = has_role(name, "verdict", "score") and is_mostly(
            stated_verdict(value) is not None for value in survey.values(key)
        )
        is_a_mark |= has_role(name, "grade") and holds_grades(survey, key)
        is_a_figure = has_role(name, "not_score", "score") and survey.is_numeric(key)
        is_of_a_choice = words_of(name).endswith(("index", "idx", "num"))
        return is_of_a_choice or not (is_a_mark or is_a_figure)

    return list(filter(fits, choice.candidates(role)))


def _is_sure_truth(choice: Choice, key: str) -> bool:
    return choice.rank(key, "truth") <= Rank.CLEAR or key == "finalanswer"


def _is_beside(choice: Choice, key: str, answers: list[str]) -> bool:
    """Return whether rows have both. This is settled for the file, not for each row.

    In a crashed task's row, the truth would otherwise pass for the answer.
    """
    return any(key in row and answer in row for row in choice.survey.rows for answer in answers)


def _place_unclear(
    choice: Choice, unclear: list[str], replies: list[str], truths: list[str]
) -> tuple[list[str], list[str]]:
    """Return the answers and truths, where `answer` may be drawn from a reply or be its truth."""
    survey, key = choice.survey, unclear[0]
    if len(unclear) == 2 and not truths and _is_beside(choice, key, unclear[1:]):
        if "actual" in unclear:
            return [other for other in unclear if other != "actual"], ["actual"]
        return ["finalanswer"], ["answer"]
    if not replies or not (pairs := list(survey.pairs(key, reply := replies[0]))):
        return unclear, truths
    found = share_of(_has_words(text, answer) for answer, text in pairs)
    if found >= _NEARLY_ALL:
        return unclear, truths
    if truths or choice.columns.keys["truth"] or not choice.is_open("truth"):
        if found and not survey.is_prose(reply):
            choice.doubt("answer", [key, reply])
        return unclear, truths
    is_the_models = choice.rank(reply, "answer") < Rank.BARE_REPLY
    if not choice.is_one_task and (is_the_models or _verdicts_agree(choice, key, reply)):
        return replies, [key]
    name, other = survey.names[key], survey.names[reply]
    statement = f"'{name}' could be the answer, or the truth for '{other}'."
    choice.columns.doubts.append(
        Doubt(statement, [{"answer": name}, {"answer": other, "truth": name}])
    )
    # Taken for the answer, a truth would score full marks against a truth file.
    return ([] if found else unclear), truths


def _has_words(text: str, words: str) -> bool:
    return words in text and re.search(rf"(?<!\w){re.escape(words)}(?!\w)", text) is not None


def _verdicts_agree(choice: Choice, truth: str, reply: str) -> bool:
    """Return whether a column of verdicts mostly says whether the reply holds this truth."""

    def agrees(row: dict[str, object], verdict: str) -> bool:
        is_found = _has_words(text_in(row, reply), text_in(row, truth))
        return stated_verdict(row.get(verdict)) == is_found

    return any(
        is_mostly(agrees(row, verdict) for row in choice.survey.rows)
        for verdict in (*choice.columns.keys["verdict"], *choice.candidates("verdict"))
    )


def _answers_by_values(choice: Choice, truth: str) -> list[str]:
    """Return the one column of any name that equals the truth in many rows, and not in all."""
    survey = choice.survey
    if choice.is_one_task or not _is_sure_truth(choice, truth) or survey.distinct(truth) < 3:
        return []
    shares = {
        key: share_of(one == other for one, other in survey.pairs(key, truth))
        for key in choice.free
        if not has_role(survey.names[key], "truth", "not_score", "category")
    }
    # Each option of a multiple-choice task is the truth now and then.
    similar = [key for key, share in shares.items() if share > 0.1]
    return similar if len(similar) == 1 and 0.3 <= shares[similar[0]] < 1 else []


def _namesake(choice: Choice) -> list[str]:
    """Return `category` as the truth for `predicted_category`."""
    noun = re.sub(r"^pred(icted)?|pred(icted)?$", "", choice.columns.key("answer") or "")
    return [noun] if noun in choice.free else []


def _take(choice: Choice, field: str, keys: list[str], counterparts: list[str]) -> None:
    """Take the surest of the candidates, if those that are as sure say the same."""
    survey = choice.survey
    usual = [
        key
        for key in keys
        if min(choice.rank(key, field), choice.rank(key, "either")) == Rank.USUAL
    ]
    rivals = usual if keys[:1] == usual[:1] else choice.surest(keys, field)
    if not _disagree(survey, rivals):
        choice.take(field, *sorted(rivals, key=lambda key: _order(survey, key)))
        return
    # Prefer a column that ever equals its counterpart, is short, and is drawn from the others.
    tests: list[Callable[[str], bool]] = [
        lambda key: any(a == b for other in counterparts for a, b in survey.pairs(key, other)),
        lambda key: not survey.is_prose(key),
        lambda key: all(
            share_of(_has_words(text, part) for part, text in survey.pairs(key, other))
            >= _NEARLY_ALL
            for other in rivals
        ),
    ]
    for test in [] if choice.is_one_task or len(rivals) > MOST_CANDIDATES else tests:
        rivals = list(filter(test, rivals)) or rivals
    if _disagree(survey, rivals):
        choice.doubt(field, rivals)
        choice.columns.answer_kind = "unsure"
    else:
        choice.take(field, *rivals)


def _order(survey: Survey, key: str) -> int:
    usual = list(map(squash, ANSWER_KEYS))
    return usual.index(key) if key in usual else len(usual) + list(survey.names).index(key)


def _disagree(survey: Survey, keys: list[str]) -> bool:
    texts = ({text_in(row, key) for key in keys} - {""} for row in survey.rows)
    return len(keys) > 1 and any(len(found) > 1 for found in texts)


def _kind(choice: Choice) -> AnswerKind:
    columns = choice.columns
    answer, truth = columns.key("answer"), columns.key("truth")
    if columns.answer_kind == "unsure" or (not answer and columns.doubts):
        return "unsure"
    if not answer:
        return "absent"
    if truth and _holds_alternatives(choice.survey, truth, answer):
        statement = f"'{columns.names[truth]}' seems to list alternatives, so it can't be matched."
        columns.doubts.append(Doubt(statement, []))
        return "unsure"
    is_final = columns.rank("answer") == Rank.USUAL or "answer" in columns.chosen
    if not truth:
        return (
            "submission" if is_final or columns.rank("answer", "either") == Rank.USUAL else "reply"
        )
    if choice.survey.is_spelled_as_in_gaia() or (is_final and columns.key("task_id") == "taskid"):
        return "submission"
    return "final" if is_final else "reply"


def _holds_alternatives(survey: Survey, truth: str, answer: str) -> bool:
    """Return whether truths are lists of which the answers give one, and never all."""
    is_one = False
    for row in survey.rows:
        listed, given = unpacked(row.get(truth)), (as_answer(row.get(answer)) or "").casefold()
        if isinstance(listed, list) and (len(listed) > 1 or isinstance(row[truth], str)):
            if squash(given) == squash(as_answer(listed) or "") and len(listed) > 1:
                return False
            is_one |= any(given == (as_answer(item) or "").casefold() for item in listed)
    return is_one
