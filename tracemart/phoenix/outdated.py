"""Take away the traces that an earlier push made and that the marts no longer describe."""

from collections.abc import Sequence

from . import annotations
from .connection import Connection
from .evaluations import is_ours
from .spans import id_of
from .trees import RUN_KEY, run_key
from .values import Json


def made_roots(phoenix: Connection, project_id: str, run: str) -> dict[str, Json]:
    """By trace id. A root is sent first, so even half a tree is found."""
    mark = f"{RUN_KEY}:{run_key(run)}"
    roots = phoenix.listed(f"projects/{project_id}/spans", parent_id="null", attribute=mark)
    # A server that doesn't know a filter ignores it, and what is found here may be deleted.
    return {
        root["context"]["trace_id"]: root
        for root in roots
        if root["attributes"].get(RUN_KEY) == run_key(run)
    }


def retire(phoenix: Connection, project_id: str, trace_ids: Sequence[str]) -> tuple[int, int]:
    """The numbers deleted and kept. One that others annotated stays, without our evaluations."""
    project = f"projects/{project_id}"
    spans = phoenix.having(f"{project}/spans", "trace_id", trace_ids)
    traces = {id_of(span): span["context"]["trace_id"] for span in spans}
    on_spans = list(phoenix.having(f"{project}/span_annotations", "span_ids", list(traces)))
    on_traces = phoenix.having(f"{project}/trace_annotations", "trace_ids", trace_ids)
    kept = {traces[row["span_id"]] for row in on_spans if not is_ours(row)}
    kept |= {row["trace_id"] for row in on_traces}
    ours = [row for row in on_spans if is_ours(row) and traces[row["span_id"]] in kept]
    annotations.remove(phoenix, project_id, ours)
    for trace_id in trace_ids:
        if trace_id not in kept:
            phoenix.delete(f"traces/{trace_id}")
    return len(trace_ids) - len(kept), len(kept)
