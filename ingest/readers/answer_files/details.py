"""Read the scores and attributes in the rows of an answers or truth file."""

from collections.abc import Iterator

from ...decode.column_names import key_of
from ...decode.values import squash
from ...options import AnswerKeys
from ...rows import Score
from ..toolkit.fields import Object, first
from ..toolkit.metadata import attributes_in
from ..toolkit.scores import (
    EXPLANATION_KEYS,
    is_score_key,
    scores_in_row,
    scores_of,
    without_scores,
)
from .columns.choice import Columns
from .columns.verdicts import verdict_in

# Users slice by these columns, so they are attributes beside their role.
_STILL_ATTRIBUTES = ("level", "sample", "variant", "id_prefix", "error", "verdict")


class RowDetails:
    """A reader of one table's rows. It takes them as written, so that names keep their spelling."""

    def __init__(self, columns: Columns, settings: AnswerKeys) -> None:
        self._named = settings.scores
        self._attributes = set(map(key_of, settings.attributes))
        fields = (keys for field, keys in columns.keys.items() if field not in _STILL_ATTRIBUTES)
        self._used = {key for keys in fields for key in keys} | {"usage", "system"}
        self._used |= set(columns.scores) - columns.scores_to_slice_by
        self._used -= {*columns.keys["variant"], *columns.keys["sample"]}
        named = set(map(key_of, settings.scores))
        read_already = {
            key
            for key, name in columns.names.items()
            if is_score_key(name, settings.scores) and "." not in key
        }
        self._columns = columns
        self._found = {
            key: score_name(columns.names[key])
            for key in columns.scores
            if key not in named and key.partition(".")[0] not in read_already
        }

    def scores(self, written: Object, flat: Object) -> list[Score]:
        if self._attributes:
            written = {
                n: value for n, value in written.items() if key_of(n) not in self._attributes
            }
        return [*scores_in_row(written, self._named), *self._found_scores(flat)]

    def _found_scores(self, flat: Object) -> Iterator[Score]:
        for key, name in self._found.items():
            outer = key.rpartition(".")[0]
            reasons = [f"{key}{word}" for word in EXPLANATION_KEYS]
            reasons += [f"{outer}.{word}" for word in EXPLANATION_KEYS] if outer else []
            for score in scores_of(name, flat.get(key), "row", explanation=first(flat, *reasons)):
                if (is_passed := verdict_in(self._columns, key, score.label)) is not None:
                    score.value = float(is_passed)
                yield score

    def attributes(self, written: Object) -> dict[str, str]:
        rest = without_scores(written, self._named)
        if self._attributes:
            rest |= {n: value for n, value in written.items() if key_of(n) in self._attributes}
        return {
            name: value
            for name, value in attributes_in(rest, self._used).items()
            if key_of(name) not in self._used and f"metadata.{squash(name)}" not in self._used
        }


def score_name(column: str) -> str:
    """Return `judge.tone` for `judge.tone.score`. The members of `scores` keep their own names."""
    name = column.removeprefix("scores.").removeprefix("metrics.")
    outer, _, inner = name.rpartition(".")
    return outer if outer and inner in ("score", "value") else name
