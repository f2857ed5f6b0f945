"""Read, index and replace the JSON Lines files that a pull saves."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from filecmp import cmp
from pathlib import Path

from tracemart.errors import TracemartError

from .spans import span_id_of, trace_id_of
from .trees import RUN
from .values import Json


@dataclass
class SpanIndex:
    """An index of spans. `traces` maps span ids to trace ids, and the rest are by trace id."""

    traces: dict[str, str] = field(default_factory=dict)
    sizes: Counter[str] = field(default_factory=Counter)
    starts: dict[str, datetime] = field(default_factory=dict)
    copied_runs: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of_file(cls, file: Path) -> "SpanIndex":
        index = cls()
        try:
            for span in records_in(file):
                index.add(span)
        except (ValueError, KeyError, TypeError) as error:
            raise _altered_file_error(file) from error
        return index

    def add(self, span: Json) -> None:
        trace, start = trace_id_of(span), datetime.fromisoformat(span["start_time"])
        self.traces[span_id_of(span)] = trace
        self.sizes[trace] += 1
        self.starts[trace] = min(start, self.starts.get(trace, start))
        if RUN in span["attributes"]:  # A push made this trace.
            self.copied_runs[trace] = span["attributes"][RUN]


def records_in(file: Path) -> Iterator[Json]:
    if not file.exists():
        return
    try:
        with file.open(encoding="utf-8") as lines:
            yield from (dict(json.loads(line)) for line in lines if line.strip())
    except (ValueError, TypeError) as error:
        raise _altered_file_error(file) from error


def replace_records(file: Path, records: Iterable[Json]) -> None:
    """Replace a file atomically, and only if it differs, so that a build has no needless work."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.stem}-{os.getpid()}.tmp")
    try:
        draft.touch(mode=0o600)  # Phoenix showed these only to those who have its key.
        with draft.open("w", encoding="utf-8") as output:
            output.writelines(json.dumps(record) + "\n" for record in records)
        if not draft.stat().st_size:
            file.unlink(missing_ok=True)
        elif not (file.exists() and cmp(draft, file, shallow=False)):
            draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _altered_file_error(file: Path) -> TracemartError:
    return TracemartError(f"{file} is not as a pull left it. Move it, and pull again.")
