"""Read the scores and attributes in the rows of an answers or truth file."""

from ...decode.values import squash
from ...rows import Score
from ...source import Source
from ..toolkit.fields import as_object
from ..toolkit.metadata import attributes_in
from ..toolkit.scores import scores_in_row, without_scores
from .layout import Layout, written_records


class RowDetails:
    """Each row's scores and attributes, taken as written so that their keys keep their spelling."""

    def __init__(self, source: Source, layout: Layout) -> None:
        self._rows = [as_object(row) for _, row in written_records(source)[0]]
        self._used = {
            key for field, keys in layout.keys.items() if field != "level" for key in keys
        }
        self._used |= {"usage", "system"}
        self._score_keys = source.options.keys.scores

    def scores(self, index: int) -> list[Score]:
        return list(scores_in_row(self._rows[index], self._score_keys))

    def attributes(self, index: int) -> dict[str, str]:
        rest = without_scores(self._rows[index], self._score_keys)
        return {
            name: value
            for name, value in attributes_in(rest, self._used).items()
            if f"metadata.{squash(name)}" not in self._used
        }
