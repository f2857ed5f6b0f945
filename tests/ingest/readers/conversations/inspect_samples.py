"""Builders of small Inspect AI logs."""

import io
import json
import zipfile

from tests.ingest.readers.conversations.conversation_samples import say

HEADER = {"status": "success", "eval": {"task": "quiz", "model": "p/m", "created": "2025-01-01"}}


def sample(id=1, value="C", **more):
    scores = {"match": {"value": value}}
    return {"id": id, "epoch": 1, "input": "Why?", "messages": [say()], "scores": scores} | more


def log(*samples, **more):
    return HEADER | {"samples": list(samples)} | more


def at(second):
    return f"2025-01-01T12:00:{second:02}+02:00"


def event(kind, second, span_id=None, **more):
    return {"event": kind, "timestamp": at(second), "span_id": span_id, **more}


def begin(id, type, name, second, parent=None):
    return event("span_begin", second, id, id=id, type=type, name=name, parent_id=parent)


def model(second, span_id=None, calls=(), **more):
    message = say("", tool_calls=[{"id": name, "function": name} for name in calls])
    output = {"choices": [{"message": message}], "usage": {"total_tokens": 10}}
    return (
        event("model", second, span_id, model="p/m", output=output, completed=at(second + 1)) | more
    )


def tool(name, second, span_id=None, **more):
    return event("tool", second, span_id, id=name, function=name, completed=at(second + 1), **more)


def deflated(*members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, value in members:
            archive.writestr(name, value if isinstance(value, str) else json.dumps(value))
    return data.getvalue()
