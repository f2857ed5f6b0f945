"""`tracemart phoenix pull`: save a project's spans and annotations as input files.

After every pull, each saved trace has all the spans that Phoenix then had of it. So the next pull
needs only the spans stored since, and the older ones of traces that are not saved yet.
"""

import difflib
import json
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path

from tracemart.errors import TracemartError
from tracemart.formatting import one_line, plural, short_path
from tracemart.formatting.progress import progress_bar
from tracemart.settings.workspace import Workspace
from tracemart.warehouse.reader import Warehouse

from .connection import Connection, Projects
from .endpoint import Endpoint
from .evaluations import is_ours
from .saved_spans import SpanIndex, records_in, replace_records
from .spans import span_id_of, trace_id_of
from .values import Json

_UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f\x7f%/\\:*?"<>|]|^[.~]|[. ]$')


@dataclass(frozen=True)
class Period:
    """A time range. A trace is in it if it starts at or after `since`, and before `until`."""

    since: datetime | None = None
    until: datetime | None = None

    def __contains__(self, start: datetime) -> bool:
        return (self.since or start) <= start and (self.until is None or start < self.until)

    @property
    def parameters(self) -> dict[str, str]:
        bounds = {"start_time": self.since, "end_time": self.until}
        return {name: bound.isoformat() for name, bound in bounds.items() if bound}


@dataclass
class PullResult:
    """The counts of a pull. `kept` are spans of an earlier pull that Phoenix no longer has."""

    file: Path
    spans: int = 0
    new_spans: int = 0
    traces: int = 0
    annotations: int = 0
    kept: int = 0
    own_copies: int = 0
    other_copies: int = 0


def pull(
    workspace: Workspace,
    endpoint: Endpoint,
    project: str,
    period: Period | None = None,
    name: str | None = None,
) -> PullResult:
    """Pull a project into the workspace. `name` gives it a folder, and so a run, of its own."""
    folders = (_folder_name(part) for part in (project, name) if part)
    pulled = PullResult(Path(workspace.root, "phoenix", *folders, "spans.jsonl"))
    try:
        with Connection(endpoint) as phoenix:
            place = f"projects/{_project_id(phoenix, project)}"
            _Pull(phoenix, place, pulled).run(project, period or Period(), _known_runs(workspace))
    except OSError as error:
        message = f"Can't write {pulled.file} ({error.strerror}). Try another workspace."
        raise TracemartError(message) from error
    return pulled


def describe_pull(pulled: PullResult) -> str:
    shown = short_path(pulled.file)
    counts = f"{plural(pulled.spans, 'span')} of {plural(pulled.traces, 'trace')}"
    counts += f", with {plural(pulled.annotations, 'annotation')}," if pulled.annotations else ""
    saved = f"Saved {counts} to {shown}. New spans: {pulled.new_spans:,}. Next: tracemart build"
    lines = [saved if pulled.spans else "The project has no spans to save."]
    if pulled.own_copies:
        copies = plural(pulled.own_copies, "trace")
        lines.append(f"Left out {copies} that a push made from this workspace's own runs.")
    if pulled.other_copies:
        copies = plural(pulled.other_copies, "trace")
        lines.append(f"They include {copies} that a push made from runs that are not built here.")
    if pulled.kept:
        kept = plural(pulled.kept, "span")
        lines.append(f"Kept {kept} that Phoenix no longer has. To drop them, delete {shown} first.")
    return "\n".join(map(one_line, lines))


class _Pull:
    def __init__(self, phoenix: Connection, place: str, pulled: PullResult) -> None:
        self._phoenix, self._place, self._pulled = phoenix, place, pulled
        self._index = SpanIndex.of_file(pulled.file)

    def run(self, project: str, period: Period, own_runs: set[str]) -> None:
        index, pulled = self._index, self._pulled
        traces = self._phoenix.all_rows(f"{self._place}/traces", **period.parameters)
        listed = {trace["trace_id"] for trace in traces}
        deleted = {trace for trace, start in index.starts.items() if start in period} - listed
        earlier = index.sizes.copy()
        with tempfile.TemporaryFile("w+", encoding="utf-8") as spool:
            with progress_bar("Fetching spans", None) as bar:
                for span in self._new_spans(listed):
                    index.add(span)
                    spool.write(json.dumps(span | {"project_name": project}) + "\n")
                    bar.update()
            # This workspace's own sessions would be counted twice if their copies came back, and
            # so would another's if the copies that its later pushes replaced were kept.
            own = {trace for trace, run in index.copied_runs.items() if run in own_runs}
            saved = index.sizes.keys() - own - (deleted & index.copied_runs.keys())
            annotations = self._annotations(saved, present=saved & listed)
            spool.seek(0)
            spans = chain(records_in(pulled.file), map(json.loads, spool))
            replace_records(pulled.file, (span for span in spans if trace_id_of(span) in saved))
        replace_records(self._annotations_file, annotations)
        pulled.traces, pulled.annotations = len(saved), len(annotations)
        pulled.spans = sum(index.sizes[trace] for trace in saved)
        pulled.new_spans = pulled.spans - sum(earlier[trace] for trace in saved)
        pulled.kept = sum(index.sizes[trace] for trace in saved & deleted)
        pulled.own_copies, pulled.other_copies = len(own), len(saved & index.copied_runs.keys())

    def _new_spans(self, listed: set[str]) -> Iterator[Json]:
        path = f"{self._place}/spans"
        known_spans, known_traces = set(self._index.traces), set(self._index.sizes)
        wanted = listed | known_traces
        # Phoenix lists spans in the order in which it stored them, the latest first.
        for spans, cursor in self._phoenix.pages(path):
            new = [span for span in spans if span_id_of(span) not in known_spans]
            yield from (span for span in new if trace_id_of(span) in wanted)
            if cursor and (len(new) < len(spans) or not known_spans):
                missing = sorted(listed - known_traces)
                yield from self._phoenix.by_ids(path, "trace_id", missing, cursor=cursor)
                return

    def _annotations(self, saved: set[str], present: set[str]) -> list[Json]:
        """Return others' annotations. Those of `present` traces are refetched, as they change."""
        traces = self._index.traces
        span_ids = [span for span, trace in traces.items() if trace in present]
        rows = chain(
            self._phoenix.by_ids(f"{self._place}/span_annotations", "span_ids", span_ids),
            self._phoenix.by_ids(f"{self._place}/trace_annotations", "trace_ids", sorted(present)),
        )
        fresh = [
            row | {"trace_id": row.get("trace_id") or traces[row["span_id"]]}
            for row in rows
            if not is_ours(row)
        ]
        absent = saved - present
        old = [row for row in records_in(self._annotations_file) if row.get("trace_id") in absent]
        return sorted(old + fresh, key=lambda row: (row["trace_id"], str(row.get("id"))))

    @property
    def _annotations_file(self) -> Path:
        return self._pulled.file.with_name("annotations.jsonl")


def _folder_name(name: str) -> str:
    return _UNSAFE_IN_NAMES.sub(lambda found: f"%{ord(found[0]):02X}", name)


def _project_id(phoenix: Connection, name: str) -> str:
    projects = Projects(phoenix)
    if found := projects.find(name):
        return found
    nearest = ", ".join(difflib.get_close_matches(name, projects.ordinary, n=10, cutoff=0))
    raise TracemartError(
        f"Phoenix at {phoenix.endpoint.url} has no project '{name}'. The nearest are: {nearest}."
    )


def _known_runs(workspace: Workspace) -> set[str]:
    if not workspace.warehouse.exists():
        return set()
    return {row["run"] for row in Warehouse(workspace.warehouse).rows("select run from dim_runs")}
