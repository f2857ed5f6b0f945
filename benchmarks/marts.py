"""Check that a warehouse holds the same results as another, or as the plain script."""

from collections.abc import Mapping, Set
from pathlib import Path

import duckdb
import pandas as pd

from .figures import require_equal

# These say when and how often a warehouse was built.
_OF_THE_BUILD = {"build_info", "run_history", "results_over_time"}


def require_same_marts(warehouse: Path, other: Path, but_for: Set[str] = frozenset()) -> None:
    ours, theirs = _digests(warehouse), _digests(other)
    for mart in (ours | theirs).keys() - but_for:
        require_equal(f"The rows of {mart}", ours.get(mart), theirs.get(mart))


def require_tables_in_marts(warehouse: Path, tables: Mapping[str, pd.DataFrame]) -> None:
    """Each table is named after a mart, and indexed by a key of it. Only scores may be a sample."""
    with duckdb.connect(warehouse, read_only=True) as connection:
        for mart, theirs in tables.items():
            key = list(map(str, theirs.index.names))
            ours = connection.table(mart).select(*key, *theirs.columns).df().set_index(key)
            if mart != "fct_trajectory_scores":
                require_equal(f"The numbers of rows of {mart}", len(ours), len(theirs))
            pd.testing.assert_frame_equal(
                ours.loc[theirs.index].astype(float),
                theirs.astype(float),
                check_index_type=False,
                rtol=1e-9,
                atol=0,
                obj=mart,
            )


def _digests(warehouse: Path) -> dict[str, object]:
    with duckdb.connect(warehouse, read_only=True) as connection:
        marts = {name for (name,) in connection.execute("show tables").fetchall()}
        return {mart: _digest(connection.table(mart)) for mart in marts - _OF_THE_BUILD}


def _digest(mart: duckdb.DuckDBPyRelation) -> object:
    # The last digits of a sum of doubles depend on the order of its terms.
    values = (
        f'"{name}"::float' if str(kind) == "DOUBLE" else f'"{name}"'
        for name, kind in zip(mart.columns, mart.types, strict=True)
    )
    return mart.aggregate(f"count(*), sum(hash({', '.join(values)}))").fetchall()
