"""Read scores as a number, a label or both, however a source writes them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ...decode.values import as_float_or_infinity, as_label, as_text, squash
from ...limits import MAX_LABEL_CHARACTERS
from ...rows import Score
from .fields import Object, as_object, dig, first, unpacked
from .verdicts import verdict_word

EXPLANATION_KEYS = ("explanation", "reason", "reasoning", "comment", "justification")
_PERCENTAGE = re.compile(r"\s*(-?\d{1,9}(?:\.\d+)?) ?%\s*")
_FAILURE_KIND = re.compile(
    r"(?:fail(?:ure|ed)?|error|mistake|fault)s?(?:type|categor(?:y|ies)|mode|class\w*|kind|label"
    r"|tag|cause)s?$|failurereason$|rootcause$|^(?:failure|cause|diagnosis)$"
    r"|^judge\w*(?:label|category)$"
)


def scores_of(name: str, written: object, source: str, **details: Any) -> Iterator[Score]:
    """Yield a value's score, or one for each key of a mapping. Pass and fail also give 1 and 0."""
    if isinstance(written, dict):
        for key, member in written.items():
            yield from scores_of(f"{name}.{key}", member, source, **details)
        return
    value, label = as_float_or_infinity(written), details.pop("label", None)
    if value is None and isinstance(written, str) and (found := _PERCENTAGE.fullmatch(written)):
        value = float(found[1]) / 100  # This is how a spreadsheet saves a share as text.
    if value is None:
        label = label or as_label(written)
        verdict = verdict_word(label)
        value = None if verdict is None else float(verdict)
    explanation = as_text(details.get("explanation"))
    if len(text := as_label(label) or "") > MAX_LABEL_CHARACTERS or "\n" in text:
        # Prose is no category, and must be removed with the other text.
        label, explanation = None, "\n".join(filter(None, (text, explanation)))
    details["explanation"] = explanation or None
    if value is not None or label or details["explanation"]:
        yield Score(name, value, as_label(label), source=source, **details)


def scores_in_row(row: Object, named: Sequence[str] = ()) -> Iterator[Score]:
    """Yield the scores under `scores`, `score`, keys that end in `_score`, and the `named` keys."""
    for key, value in row.items():
        if squash(key) == "scores":
            for name, member in as_object(unpacked(value)).items():
                yield from _row_score(name, member)
        elif is_score_key(key, named):
            yield from _row_score(key, value)
    for path in named:
        outer, _, inner = path.partition(".")
        if inner and path not in row and not is_score_key(outer, named):
            yield from _row_score(path, dig(unpacked(row.get(outer)), inner))


def is_score_key(key: str, named: Sequence[str] = ()) -> bool:
    is_usual = key.lower() in ("score", "scores") or key.lower().endswith(("_score", " score"))
    return is_usual or squash(key) in map(squash, named)


def names_failure_kind(key: str) -> bool:
    """Return whether a field's name says that it holds what went wrong, as `failure_type` does."""
    return _FAILURE_KIND.search(squash(key)) is not None


def without_scores(row: Object, named: Sequence[str]) -> Object:
    return {key: value for key, value in row.items() if not is_score_key(key, named)}


def _row_score(name: str, value: object) -> Iterator[Score]:
    if isinstance(value, dict) and not value.keys().isdisjoint(("value", "score", "label")):
        details = {"label": value.get("label"), "explanation": first(value, *EXPLANATION_KEYS)}
        return scores_of(name, first(value, "value", "score"), "row", **details)
    return scores_of(name, value, "row")
