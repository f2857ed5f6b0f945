"""Make the rows of `raw.spans` from drawn trees, a column at a time.

What every reader's spans need is done once for each distinct node, by the usual code. A session in
which spans bear on each other, or have an odd figure, is expanded and goes the usual way.
"""

from collections.abc import Callable
from itertools import chain, compress

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..normalising.arranging import NO_AGENT, location_below
from ..normalising.plausibility import are_usual_figures
from ..readers.results_tree.columnar_tree import ColumnarSession, ColumnarTree, Node
from ..rows import Row, Session, Span

Indexes = NDArray[np.int64]


class SpanTemplates(dict[Node, int]):
    """Gives each node the index of its span in `spans`. `finish` has worked on that span."""

    def __init__(self, finish: Callable[[list[Row]], None]) -> None:
        self.spans: list[Span] = []
        self._finish = finish
        self._of_research: set[int] = set()
        self._need_context: set[int] = set()

    def __missing__(self, node: Node) -> int:
        reply, span = Span("reply", None, "LLM", ""), node.to_span("", "reply")
        session = Session(key="", session="", run="", run_source="", spans=[reply, span])
        rows: list[Row] = [session]
        self._finish(rows)
        self[node] = index = len(self.spans)
        self.spans.append(span)
        if session.is_research:
            self._of_research.add(index)
        if reply.is_malformed or span.is_malformed or len(rows) > 1:
            self._need_context.add(index)
        return index

    def finish_or_expand(self, session: ColumnarSession) -> None:
        if not (tree := session.tree):
            return
        indexes = set(map(self.__getitem__, tree.nodes))
        roots = compress(tree.nodes, map((0).__eq__, tree.depths))
        if (
            self._need_context.isdisjoint(indexes)
            and not any(root.marks.is_error for root in roots)  # it may be an outage
            and are_usual_figures(tree.durations, chain(*tree.tokens.values()))
        ):
            session.is_research = not self._of_research.isdisjoint(indexes)
        else:
            session.expand()


def span_columns(
    trees: list[ColumnarTree], templates: SpanTemplates, template_rows: pa.Table
) -> tuple[Indexes, dict[str, pa.Array]]:
    """Return the index of each span's tree, and the spans' columns.

    `template_rows` has a row for each of the templates' spans.
    """
    sizes = np.array([len(tree.nodes) for tree in trees])
    owners = np.repeat(np.arange(len(trees)), sizes)
    starts = np.cumsum(sizes) - sizes
    offsets = starts[owners]
    nodes = chain.from_iterable(tree.nodes for tree in trees)
    indexes = np.fromiter(map(templates.__getitem__, nodes), np.int64)
    depths = np.fromiter(chain.from_iterable(tree.depths for tree in trees), np.int64)
    places, parents = np.arange(len(depths)), _parents(depths)
    last_children = places.copy()
    np.maximum.at(last_children, parents, places)
    is_agent = np.array([span.kind == "AGENT" for span in templates.spans])[indexes]
    agents = _follow(np.where(is_agent, places, parents))
    names = template_rows["clean_name"].take(pa.array(indexes[agents], mask=~is_agent[agents]))
    ids = pa.array(map(str, range(sizes.max())), pa.string())
    columns = {
        name: pa.nulls(len(indexes), column.type)
        if column.null_count == len(column)
        else column.take(indexes)
        for name, column in zip(template_rows.column_names, template_rows.columns, strict=True)
    }
    return owners, columns | _token_columns(trees, starts.tolist(), len(indexes)) | {
        "row_index": pa.array(places - offsets),
        "span_id": ids.take(places - offsets),
        "parent_span_id": ids.take(pa.array(parents - offsets, mask=depths == 0)),
        "position": pa.array(places - offsets + 1),
        "last_position": pa.array(_follow(last_children) - offsets + 1),
        "depth": pa.array(depths),
        "agent": names.fill_null(NO_AGENT),
        "location": _locations(templates.spans, indexes, parents),
        "line": pa.array(np.fromiter(chain(*(tree.lines for tree in trees)), np.int64)),
        "duration_ms": pa.array([*chain(*(each.durations for each in trees))], pa.float64()),
    }


def _parents(depths: Indexes) -> Indexes:
    """Return the last span before each that is one level up. A root is its own parent."""
    places = np.arange(len(depths))
    by_depth = np.argsort(depths, kind="stable")
    keys = depths * len(depths) + places
    found = np.searchsorted(keys[by_depth], keys - len(depths)) - 1
    return np.where(depths == 0, places, by_depth[found])


def _follow(pointers: Indexes) -> Indexes:
    """Return where each chain of pointers ends, at one that points to itself."""
    while not np.array_equal(further := pointers[pointers], pointers):
        pointers = further
    return pointers


def _token_columns(trees: list[ColumnarTree], starts: list[int], size: int) -> dict[str, pa.Array]:
    places = [
        start + index for start, tree in zip(starts, trees, strict=True) for index in tree.tokens
    ]
    rows = np.full(size, -1)
    rows[places] = np.arange(len(places))
    picks = pa.array(rows, mask=rows < 0)
    counts = list(chain.from_iterable(chain(*(tree.tokens.values() for tree in trees))))
    names = ("input_tokens", "output_tokens", "total_tokens")
    return {name: pa.array(counts[n::3], pa.int64()).take(picks) for n, name in enumerate(names)}


def _locations(templates: list[Span], indexes: Indexes, parents: Indexes) -> pa.Array:
    is_error = np.array([span.is_error for span in templates])[indexes]
    locations = []
    for place in np.flatnonzero(is_error):
        ancestors = []
        while parents[place] != place:
            place = parents[place]
            ancestors.append(templates[indexes[place]])
        locations.append(location_below(ancestors[::-1]))
    return pa.array(locations, pa.string()).take(pa.array(np.cumsum(is_error) - 1, mask=~is_error))
