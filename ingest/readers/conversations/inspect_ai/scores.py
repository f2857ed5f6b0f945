"""Read an Inspect sample's scores as numbers, and choose the one that is its verdict."""

from collections.abc import Iterator

from ....decode.values import as_float, as_label, as_text
from ....rows import Problem, Score
from ...toolkit.fields import Object, as_object, dig, find
from ...toolkit.scores import scores_of
from .attachments import resolve

SOURCE = "Inspect AI"

# Inspect's own mapping: correct, incorrect, partial, no answer.
_LETTERS = {"C": 1.0, "I": 0.0, "P": 0.5, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


def as_score(value: object) -> float | None:
    if isinstance(value, bool | str):
        text = str(value)
        return _LETTERS.get(text, _WORDS.get(text.lower(), as_float(value)))
    return as_float(value)


class ScoreChoice:
    """The choice of one score for a whole log: `scorer`, or `scorer.key` in a mapping."""

    def __init__(self, header: Object, setting: str | None) -> None:
        self._setting = setting
        self.chosen: str | None = None
        self._seen: dict[str, None] = {}
        self._wanted = setting or _headline(header)

    def value_of(self, sample: Object) -> object:
        values = {name: value for name, value, _ in _named_values(sample)}
        self._seen |= dict.fromkeys(values)
        self.chosen = self.chosen or self._choose(list(values))
        return values.get(self.chosen or "")

    def _choose(self, names: list[str]) -> str | None:
        # A sample that lacks the wanted score must not settle the choice on another.
        if self._wanted is None:
            return next(iter(names), None)
        fitting = [name for name in names if name == self._wanted]
        fitting += [name for name in names if name.startswith(f"{self._wanted}.")]
        fitting += [name for name in names if name.endswith(f".{self._setting}")]
        return next(iter(fitting), None)

    def problems(self) -> Iterator[Problem]:
        names = ", ".join(self._seen)
        if self._seen and self.chosen is None:
            message = f"No sample has the score '{self._wanted}', so all are unscored. "
            yield Problem(f"{message}Set benchmarks.scorer to one of: {names}.", None, "warning")
        elif len(self._seen) > 1 and not f".{self.chosen}".endswith(f".{self._setting}"):
            message = f"Success follows the score '{self.chosen}'. "
            yield Problem(f"{message}benchmarks.scorer picks another of: {names}.", None, "warning")


def _headline(header: Object) -> str | None:
    """Return the score that Inspect shows first. Results name a mapping's scores by their keys."""
    leading = find(header, "results.headline", "results.scores.0")
    scorer, key = as_label(dig(leading, "scorer")), as_label(find(leading, "score", "name"))
    return f"{scorer}.{key}" if scorer and key not in (scorer, None) else scorer


def all_scores(sample: Object) -> Iterator[Score]:
    for name, value, score in _named_values(sample):
        explanation = resolve(score.get("explanation"), sample)
        for made in scores_of(name, value, SOURCE, explanation=explanation):
            made.value = made.value if (number := as_score(value)) is None else number
            yield made


def _named_values(sample: Object) -> Iterator[tuple[str, object, Object]]:
    scores = as_object(sample.get("scores"))
    if not scores and sample.get("score"):  # the first version of the format had one, unnamed
        scores = {"score": sample["score"]}
    for scorer, written in scores.items():
        score = as_object(written)
        value = score.get("value")
        if isinstance(value, dict):
            yield from ((f"{scorer}.{key}", item, score) for key, item in value.items())
        elif as_text(value) is not None:  # NaN is Inspect's mark for unscored
            yield scorer, value, score
