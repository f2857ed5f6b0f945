"""The UDF `fold_text`, which normalises answers and applies the user's replacements."""

import json
from functools import lru_cache

import pyarrow as pa

from tracemart.ingest import map_in_workers
from tracemart.scoring.answers import fold_text


def fold_texts(texts: pa.ChunkedArray, replacements: pa.ChunkedArray) -> pa.Array:
    """Return the folded texts. The user's patterns run in a worker, where they have a time limit.

    DuckDB calls this off the main thread, where nothing could stop a pattern.
    """
    if not any(map(_parse, replacements.unique().to_pylist())):
        return fold_texts_here(texts, replacements)
    [folded] = map_in_workers(_fold, [(texts.to_pylist(), replacements.to_pylist())])
    return folded


def fold_texts_here(texts: pa.ChunkedArray, replacements: pa.ChunkedArray) -> pa.Array:
    """Return what `fold_texts` does, without worker processes."""
    return _fold((texts.to_pylist(), replacements.to_pylist()))


def _fold(columns: tuple[list[str], list[str]]) -> pa.Array:
    texts, replacements = columns
    return pa.array(map(fold_text, texts, map(_parse, replacements)), pa.string())


@lru_cache(maxsize=8)
def _parse(replacements: str) -> list[tuple[str, str]]:
    return [(pattern, replacement) for pattern, replacement in json.loads(replacements)]
