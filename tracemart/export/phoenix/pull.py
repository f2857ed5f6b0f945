"""Save a project's spans into a workspace, as a file that the `phoenix` reader takes."""

import difflib
import json
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tracemart.errors import TracemartError
from tracemart.progress import progress_bar
from tracemart.warehouse.reader import Warehouse
from tracemart.workspace import Workspace

from .connection import Connection
from .endpoint import Endpoint
from .projects import Projects
from .spans import id_of
from .trees import RUN
from .values import Json

_UNSAFE_IN_NAMES = re.compile(r'[\x00-\x1f\x7f%/\\:*?"<>|]|^[.~]|[. ]$')


@dataclass
class Pulled:
    """`kept` are spans of an earlier pull that Phoenix no longer has."""

    file: Path
    spans: int = 0
    traces: int = 0
    kept: int = 0
    own_copies: int = 0
    other_copies: int = 0


def pull(workspace: Workspace, endpoint: Endpoint, project: str) -> Pulled:
    folder = _UNSAFE_IN_NAMES.sub(lambda found: f"%{ord(found[0]):02X}", project)
    pulled = Pulled(workspace.root / "phoenix" / folder / "spans.jsonl")
    try:
        with (
            Connection(endpoint) as phoenix,
            tempfile.TemporaryFile("w+", encoding="utf-8") as spool,
        ):
            path = f"projects/{_project_id(phoenix, project)}/spans"
            with progress_bar("Fetching spans", None, log_after=5) as bar:
                for span in phoenix.listed(path):
                    spool.write(json.dumps(span | {"project_name": project}) + "\n")
                    bar.update()
            _save(spool, _known_runs(workspace), pulled)
    except OSError as error:
        message = f"Can't write {pulled.file} ({error.strerror}). Try another workspace."
        raise TracemartError(message) from error
    return pulled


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


def _save(spool: IO[str], runs: set[str], pulled: Pulled) -> None:
    """The file is replaced at once, so a pull that breaks off leaves the earlier one whole."""
    copies = _copies(_spans(spool))
    # This workspace's own sessions would be counted twice if their copies came back.
    own = {trace for trace, run in copies.items() if run in runs}
    pulled.own_copies, pulled.other_copies = len(own), len(copies) - len(own)
    pulled.file.parent.mkdir(parents=True, exist_ok=True)
    draft = pulled.file.with_name(f".spans-{os.getpid()}.tmp")
    seen, traces = set(), set()
    try:
        with draft.open("w", encoding="utf-8") as output:
            for span in _spans(spool):
                if _trace_of(span) not in own:
                    seen.add(id_of(span))
                    traces.add(_trace_of(span))
                    output.write(json.dumps(span) + "\n")
            for span in _earlier(pulled.file):
                if id_of(span) not in seen:
                    pulled.kept += 1
                    output.write(json.dumps(span) + "\n")
        pulled.spans, pulled.traces = len(seen), len(traces)
        if pulled.spans or pulled.kept:
            draft.replace(pulled.file)
        else:
            pulled.file.unlink(missing_ok=True)
    finally:
        draft.unlink(missing_ok=True)


def _earlier(file: Path) -> Iterator[Json]:
    """The last pull's spans, which retention may since have deleted. Copies can be made again."""
    if not file.exists():
        return
    try:
        with file.open(encoding="utf-8") as lines:
            copies = _copies(_spans(lines))
            yield from (s for s in _spans(lines) if id_of(s) and _trace_of(s) not in copies)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise TracemartError(
            f"{file} is not as a pull left it. Move it, and pull again."
        ) from error


def _spans(lines: IO[str]) -> Iterator[Json]:
    lines.seek(0)
    return (json.loads(line) for line in lines if line.strip())


def _copies(spans: Iterator[Json]) -> dict[str, str]:
    """The traces that a push made, each with its run."""
    return {_trace_of(span): span["attributes"][RUN] for span in spans if RUN in span["attributes"]}


def _trace_of(span: Json) -> str:
    return str(span["context"]["trace_id"])
