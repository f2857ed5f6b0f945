"""Register the models' Python functions as Spark's Arrow UDFs."""

from collections.abc import Callable
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import SparkSession
from pyspark.sql.functions import arrow_udf  # type: ignore[attr-defined]  # not in the stubs
from pyspark.sql.pandas.types import from_arrow_type

from tracemart.build.udfs.registry import functions

# Spark already gives each core a process.
_FUNCTIONS = functions(may_start_workers=False)


def register_functions(spark: SparkSession) -> None:
    for name, (_, _, result) in _FUNCTIONS.items():
        spark.udf.register(name, arrow_udf(_by_name(name), from_arrow_type(result)))


def _by_name(name: str) -> Callable[..., pa.Array]:
    """Return a UDF that sends executors only the name, since they have the function installed."""

    def call(*columns: pa.Array) -> pa.Array:
        return _call(name, columns)

    return call


def _call(name: str, columns: tuple[pa.Array, ...]) -> pa.Array:
    """Call a function on the rows without a NULL argument. The others give NULL, as in DuckDB."""
    function = _FUNCTIONS[name][0]
    is_whole = reduce(pc.and_, (column.is_valid() for column in columns))
    results = function(*(pa.chunked_array([column.filter(is_whole)]) for column in columns))
    places = pc.subtract(pc.cumulative_sum(is_whole.cast(pa.int64())), 1)
    return results.take(pc.if_else(is_whole, places, None))
