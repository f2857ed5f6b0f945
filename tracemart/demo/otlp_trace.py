"""Build the demo's traces, each an agent span and its calls, as OTLP/JSON exports."""

from collections.abc import Mapping
from datetime import datetime
from random import Random

Attributes = Mapping[str, object]


class Trace:
    def __init__(self, random: Random, start: datetime) -> None:
        self._random = random
        self._trace_id = f"{random.getrandbits(128):032x}"
        self._root_id = self._new_id()
        self._start = self._now = int(start.timestamp()) * 1000
        self._spans: list[dict[str, object]] = []

    def call(
        self,
        kind: str,
        name: str,
        seconds: float,
        attributes: Attributes,
        error: tuple[str, str] | None = None,
    ) -> None:
        start = self._now + self._random.randint(5, 120)
        self._now = start + round(seconds * 1000)
        span = self._span(self._new_id(), kind, name, start, attributes)
        span["parentSpanId"] = self._root_id
        if error:
            span["status"] = {"code": 2, "message": ": ".join(error)}
        self._spans.append(span)

    def export(self, service: str, agent: str, attributes: Attributes) -> dict[str, object]:
        root = self._span(self._root_id, "AGENT", agent, self._start, attributes)
        resource = {"attributes": _key_values({"service.name": service})}
        scopes = [{"spans": [root, *self._spans]}]
        return {"resourceSpans": [{"resource": resource, "scopeSpans": scopes}]}

    def _new_id(self) -> str:
        return f"{self._random.getrandbits(64):016x}"

    def _span(
        self, span_id: str, kind: str, name: str, start: int, attributes: Attributes
    ) -> dict[str, object]:
        return {
            "traceId": self._trace_id,
            "spanId": span_id,
            "name": name,
            "startTimeUnixNano": f"{start}000000",
            "endTimeUnixNano": f"{self._now}000000",
            "attributes": _key_values({"openinference.span.kind": kind, **attributes}),
        }


def _key_values(attributes: Attributes) -> list[object]:
    return [
        {"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue": str(value)}}
        for key, value in attributes.items()
        if value is not None
    ]
