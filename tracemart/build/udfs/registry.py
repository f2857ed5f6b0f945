"""List the UDFs under their names in SQL, each wrapped to take and return Arrow arrays."""

import json
from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import cache, lru_cache, partial, wraps
from inspect import signature
from itertools import accumulate, islice
from typing import Any, get_type_hints

import pyarrow as pa
from duckdb.func import PythonUDFType

from tracemart.ingest import gives_up, map_in_workers, masked_like, names_failure_kind, schema_of
from tracemart.scoring import answers, statistics
from tracemart.scoring.conclusions import concludes_with
from tracemart.scoring.findings.arguments import comparable_arguments
from tracemart.scoring.findings.pairing import Difference, pair_actions
from tracemart.scoring.list_prices import ListPrice, list_price
from tracemart.scoring.reference.arguments import shorten_arguments
from tracemart.scoring.retries import Call, Retry, link_retries
from tracemart.scoring.tool_calls import CallPart, NestedSpan, join_tool_spans
from tracemart.scoring.usage import CountedUsage, ReportedUsage, count_usage
from tracemart.warehouse.reader import Connection

from .path_matching import MATCH_TYPE, match_paths, match_paths_here
from .repeated_runs import RunFacts, Suggestion, suggest_pools
from .session_merging import (
    MessageCopy,
    MessagePlace,
    SpanCopy,
    SpanPlace,
    place_messages,
    place_spans,
)

TEXT, WHOLE, REAL, FLAG = pa.string(), pa.int64(), pa.float64(), pa.bool_()


def register_functions(connection: Connection) -> None:
    type_of = cache(partial(_duckdb_type, connection))
    for name, (function, parameters, result) in functions(may_start_workers=True).items():
        connection.create_function(
            name,
            function,
            list(map(type_of, parameters)),
            type_of(result),
            type=PythonUDFType.ARROW,
        )


Function = tuple[Callable[..., pa.Array], list[pa.DataType], pa.DataType]


def functions(*, may_start_workers: bool) -> dict[str, Function]:
    match = match_paths if may_start_workers else match_paths_here
    normalize = _normalize if may_start_workers else _normalize_here
    differences = pa.list_(pa.struct(schema_of(Difference)))
    price = pa.struct(schema_of(ListPrice))
    return {
        "normalize_text": (normalize, [TEXT, TEXT, TEXT], TEXT),
        "passages_with": _per_row(answers.passages_with, [TEXT, TEXT], TEXT),
        "similarity": _per_row(answers.similarity, [TEXT, TEXT], REAL),
        "gaia_verdict": _per_row(answers.gaia_verdict, [TEXT, TEXT], FLAG),
        "gives_up": _per_row(gives_up, [TEXT], FLAG),
        "concludes_with": _per_row(concludes_with, [TEXT, TEXT], FLAG),
        "names_failure_kind": _per_row(names_failure_kind, [TEXT], FLAG),
        "masked_like": _per_row(masked_like, [TEXT, TEXT, TEXT], TEXT),
        "shorten_arguments": _per_row(shorten_arguments, [TEXT], TEXT),
        "match_path": (match, [TEXT, pa.list_(TEXT), pa.list_(TEXT)], MATCH_TYPE),
        "comparable_arguments": _per_row(comparable_arguments, [TEXT], TEXT),
        "pair_actions": _per_row(_pair_actions, [pa.list_(TEXT)] * 2, differences),
        "arrange_spans": _per_group(place_spans, SpanCopy, SpanPlace),
        "merge_messages": _per_group(place_messages, MessageCopy, MessagePlace),
        "count_usage": _per_group(count_usage, ReportedUsage, CountedUsage),
        "join_tool_spans": _per_group(join_tool_spans, NestedSpan, CallPart),
        "list_price": _per_row(_list_price, [TEXT, TEXT, *[WHOLE] * 5, FLAG, WHOLE], price),
        "link_retries": _per_group(link_retries, Call, Retry),
        "suggest_pools": _per_group(suggest_pools, RunFacts, Suggestion),
        **{function.__name__: _statistic(function) for function in statistics.SQL_FUNCTIONS},
    }


def _pair_actions(expected: list[str], actual: list[str]) -> list[dict[str, Any]]:
    return list(map(vars, pair_actions(expected, actual)))


@wraps(list_price)
def _list_price(*call: Any) -> dict[str, Any]:
    return vars(list_price(*call))


def _statistic(function: Callable[..., float]) -> Function:
    *parameters, result = (
        WHOLE if hint is int else REAL for hint in get_type_hints(function).values()
    )
    return _per_row(function, parameters, result)


def _per_row(
    function: Callable[..., Any], parameters: list[pa.DataType], result: pa.DataType
) -> Function:
    def apply(*columns: pa.ChunkedArray) -> pa.Array:
        return pa.array(map(function, *(column.to_pylist() for column in columns)), result)

    apply.__signature__ = signature(function)  # type: ignore[attr-defined]  # DuckDB counts them
    return apply, parameters, result


def _per_group(function: Callable[[Iterator[Any]], list[Any]], given: Any, made: Any) -> Function:
    """Wrap a function that takes a group's named tuples and returns a list of dataclasses."""
    given_type, made_type = pa.struct(schema_of(given)), pa.struct(schema_of(made))

    def apply(column: pa.ChunkedArray) -> pa.Array:
        groups = column.combine_chunks()
        # Converting whole columns is several times quicker than converting structs.
        rows = map(given, *(values.to_pylist() for values in groups.flatten().flatten()))
        results = [function(islice(rows, size)) for size in groups.value_lengths().to_pylist()]
        columns = [
            pa.array(
                [getattr(row, field.name) for rows in results for row in rows],
                made_type.field(field.name).type,
            )
            for field in fields(made)
        ]
        return pa.ListArray.from_arrays(
            pa.array([0, *accumulate(map(len, results))], pa.int32()),
            pa.StructArray.from_arrays(columns, fields=list(made_type)),
        )

    return apply, [pa.list_(given_type)], pa.list_(made_type)


def _duckdb_type(connection: Connection, arrow_type: pa.DataType) -> Any:
    return connection.from_arrow(pa.schema([("value", arrow_type)]).empty_table()).types[0]


def _normalize(
    texts: pa.ChunkedArray, replacements: pa.ChunkedArray, deleted: pa.ChunkedArray
) -> pa.Array:
    """Return the normalised texts. The user's patterns run in a worker, with a time limit.

    DuckDB calls this off the main thread, where nothing could stop a pattern.
    """
    columns = texts, replacements, deleted
    if not any(map(_parse, replacements.unique().to_pylist())):
        return _normalize_here(*columns)
    [normalized] = map_in_workers(_normalize_lists, [[each.to_pylist() for each in columns]])
    return normalized


def _normalize_here(*columns: pa.ChunkedArray) -> pa.Array:
    """Return what `_normalize` does, without worker processes."""
    return _normalize_lists([column.to_pylist() for column in columns])


def _normalize_lists(columns: list[list[str]]) -> pa.Array:
    texts, replacements, deleted = columns
    return pa.array(map(answers.normalize_text, texts, map(_parse, replacements), deleted), TEXT)


@lru_cache(maxsize=8)
def _parse(replacements: str) -> list[tuple[str, str]]:
    return [(pattern, replacement) for pattern, replacement in json.loads(replacements)]
