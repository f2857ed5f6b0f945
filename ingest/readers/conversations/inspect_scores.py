"""Which of an Inspect sample's scores is its verdict, and as what number."""

from collections.abc import Iterator

from ...rows import Problem
from ...values import as_float, as_label
from .fields import Object, as_object, dig, first, objects_in

# Inspect's own mapping: correct, incorrect, partial, no answer.
_LETTERS = {"C": 1.0, "I": 0.0, "P": 0.5, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


def as_score(value: object) -> float | None:
    if isinstance(value, bool | str):
        text = str(value)
        return _LETTERS.get(text, _WORDS.get(text.lower(), as_float(value)))
    return as_float(value)


class ScoreChoice:
    """One score for the whole log, named `scorer`, or `scorer.key` where its value is a mapping."""

    def __init__(self, header: Object, setting: str | None) -> None:
        self._setting = setting
        self._chosen: str | None = None
        self._seen: dict[str, None] = {}
        self._headline = _headline(header)

    def value_of(self, sample: Object) -> object:
        values = dict(_named_values(sample))
        self._seen |= dict.fromkeys(values)
        self._chosen = self._chosen or self._choose(list(values))
        return values.get(self._chosen or "")

    def _choose(self, names: list[str]) -> str | None:
        # A sample that lacks the wanted score must not settle the choice on another.
        wanted = [self._setting] if self._setting else self._headline
        if not wanted:
            return next(iter(names), None)
        for want in wanted:
            fitting = [name for name in names if name == want]
            fitting += [name for name in names if name.startswith(f"{want}.")]
            fitting += [name for name in names if self._setting and name.endswith(f".{want}")]
            if fitting:
                return fitting[0]
        return None

    def problems(self) -> Iterator[Problem]:
        names = ", ".join(self._seen)
        if self._seen and self._chosen is None:
            wanted = self._setting or self._headline[-1]
            message = f"No sample has the score '{wanted}', so all are unscored. "
            yield Problem(f"{message}Set benchmarks.scorer to one of: {names}.", None, "warning")
        elif len(self._seen) > 1 and not self._setting:
            message = f"Success follows the score '{self._chosen}'. "
            yield Problem(f"{message}benchmarks.scorer picks another of: {names}.", None, "warning")


def _headline(header: Object) -> list[str]:
    """The names that the log's leading score may have in a sample, the most exact first."""
    results = objects_in(dig(header, "results.scores"))
    leading = as_object(dig(header, "results.headline")) or (results[0] if results else {})
    scorer, key = as_label(leading.get("scorer")), as_label(first(leading, "score", "name"))
    if not scorer:
        return []
    return [f"{scorer}.{key}", scorer] if key else [scorer]


def _named_values(sample: Object) -> Iterator[tuple[str, object]]:
    scores = as_object(sample.get("scores"))
    if not scores and sample.get("score"):  # the first version of the format had one, unnamed
        scores = {"score": sample["score"]}
    for scorer, score in scores.items():
        value = as_object(score).get("value")
        if isinstance(value, dict):
            yield from ((f"{scorer}.{key}", item) for key, item in value.items())
        else:
            yield scorer, value
