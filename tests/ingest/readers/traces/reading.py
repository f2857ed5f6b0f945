"""Reading a fixture the way the loader does."""

import json
from typing import NamedTuple

from tracemart.ingest.options import ReadOptions, TraceLookups
from tracemart.ingest.readers.traces import FORMATS
from tracemart.ingest.rows import Problem, Session
from tracemart.ingest.source import Source

TRACE = "000af7651916cd43dd8448eb211c8031"


class Result(NamedTuple):
    format: str
    sessions: list[Session]
    problems: list[Problem]

    @property
    def session(self):
        (only,) = self.sessions
        return only

    @property
    def spans(self):
        return [span for session in self.sessions for span in session.spans]


def source_of(content, path="runs/a/trace.json", **lookups):
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    data = content.encode() if isinstance(content, str) else content
    return Source(path, data, ReadOptions(traces=TraceLookups(**lookups)))


def format_of(source):
    fitting = (format for format in FORMATS if source.suffix in format.suffixes)
    return next((format for format in fitting if format.recognises(source)), None)


def read(content, path="runs/a/trace.json", **lookups):
    source = source_of(content, path, **lookups)
    format = format_of(source)
    rows = list(format.read(source))
    sessions = [row for row in rows if isinstance(row, Session)]
    return Result(format.name, sessions, [row for row in rows if isinstance(row, Problem)])


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def span(number, parent=None, attributes=None, **fields):
    """A plain span that starts `number` seconds into a minute."""
    return {
        "trace_id": TRACE,
        "span_id": f"{number:016x}",
        "parent_span_id": parent and f"{parent:016x}",
        "name": f"span {number}",
        "start_time": f"2025-05-01T08:00:{number:02}Z",
        "attributes": attributes or {},
    } | fields


def only_span(attributes=None, **fields):
    (found,) = read([span(1, None, attributes, **fields)]).spans
    return found


def observation(id="a", **fields):
    start = "2025-05-01T08:00:01Z"
    common = {"traceId": TRACE, "type": "SPAN", "level": "DEFAULT", "startTime": start}
    return {"id": id, "name": "step"} | common | fields
