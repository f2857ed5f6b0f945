"""The UDF `match_path`, which matches paths to references and returns the results as structs."""

from collections import defaultdict
from functools import lru_cache
from itertools import count, zip_longest

import pyarrow as pa

from tracemart.ingest import WORKERS, map_in_workers
from tracemart.scoring.matcher import Call, Matcher, MatchTooHard, RawMatch, RawStep
from tracemart.scoring.reference import InvalidReference, Reference

_COLUMNS = ["reference", "steps", "arguments"]
_SCORES = {
    "exact_match": pa.bool_(),
    "in_order_match": pa.bool_(),
    "any_order_match": pa.bool_(),
    "precision": pa.float64(),
    "recall": pa.float64(),
    "f1": pa.float64(),
    "matched_steps": pa.int64(),
    "variant": pa.list_(pa.string()),
}
_ALIGNED_STEP = {
    "step_number": pa.int64(),
    "status": pa.string(),
    "expected_step": pa.string(),
    "reference_position": pa.int64(),
    "path_position": pa.int64(),
    "called_anywhere": pa.bool_(),
}
MATCH_TYPE = pa.struct(
    _SCORES | {"alignment": pa.list_(pa.struct(_ALIGNED_STEP)), "error": pa.string()}
)


# DuckDB hands over 2,048 rows at a time. Only a batch near that size says that more will follow.
_ROWS_FOR_WORKERS = 1500


def match_paths(
    references: pa.ChunkedArray, steps: pa.ChunkedArray, arguments: pa.ChunkedArray
) -> pa.Array:
    rows = pa.table([references, steps, arguments], _COLUMNS)
    if len(rows) < _ROWS_FOR_WORKERS:
        return _match_rows(rows)
    # A slice would be sent along with all that it was cut from, so each share is a copy.
    size = -(-len(rows) // (2 * WORKERS))
    starts = range(0, len(rows), size)
    shares = (rows.take(list(range(start, min(start + size, len(rows))))) for start in starts)
    return pa.concat_arrays(map_in_workers(_match_rows, shares))


def match_paths_here(*columns: pa.ChunkedArray) -> pa.Array:
    """Return what `match_paths` does, without worker processes."""
    return _match_rows(pa.table(list(columns), _COLUMNS))


def _match_rows(rows: pa.Table) -> pa.Array:
    scores: dict[str, list[object]] = {name: [] for name in _SCORES}
    alignments = _Alignments()
    errors = []
    for outcome in map(match_path, *(column.to_pylist() for column in rows)):
        match, error = (None, outcome) if isinstance(outcome, str) else (outcome, None)
        for name, values in scores.items():
            values.append(getattr(match, name) if match else None)
        alignments.add(match.alignment if match else [])
        errors.append(error)
    texts = pa.array(errors, pa.string())
    fields = [pa.array(scores[name], kind) for name, kind in _SCORES.items()]
    fields += [alignments.to_arrow(unscored=texts.is_valid()), texts]
    return pa.StructArray.from_arrays(fields, fields=list(MATCH_TYPE))


def match_path(reference_json: str, steps: list[str], arguments: list[str]) -> RawMatch | str:
    """Return the match, or an error's text if the path can't be scored exactly.

    `arguments` is empty unless the reference checks them.
    """
    path = [Call(step, text) if text else step for step, text in zip_longest(steps, arguments)]
    try:
        return _matcher(reference_json).match_raw(path)
    except (InvalidReference, MatchTooHard) as error:
        return str(error)


class _Alignments:
    """Collects alignments for Arrow. Paths share most rows, so each is converted only once."""

    def __init__(self) -> None:
        self._id_of: defaultdict[tuple[int, RawStep], int] = defaultdict(count().__next__)
        self._ids: list[int] = []
        self._offsets = [0]

    def add(self, rows: list[RawStep]) -> None:
        self._ids += map(self._id_of.__getitem__, enumerate(rows, 1))
        self._offsets.append(len(self._ids))

    def to_arrow(self, unscored: pa.Array) -> pa.Array:
        distinct = [
            (number, status, expected, _position(reference_index), _position(path_index), called)
            for number, (status, path_index, reference_index, expected, _, called) in self._id_of
        ]
        steps = pa.array(distinct, pa.struct(_ALIGNED_STEP)).take(pa.array(self._ids, pa.int64()))
        return pa.ListArray.from_arrays(pa.array(self._offsets, pa.int32()), steps, mask=unscored)


@lru_cache(maxsize=1024)
def _matcher(reference_json: str) -> Matcher:
    return Matcher(Reference.from_json(reference_json))


def _position(index: int | None) -> int | None:
    return None if index is None else index + 1
