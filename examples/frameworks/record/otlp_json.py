"""Write finished spans as OTLP/JSON, without their bulky attributes."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import ReadableSpan
from trim import trim

ID_FIELDS = ("traceId", "spanId", "parentSpanId")


def write_trace(spans: Sequence[ReadableSpan], path: Path) -> None:
    # OTLP/JSON departs from protobuf's own JSON in two ways: integer enums, and ids in hex.
    export = MessageToDict(encode_spans(spans), use_integers_for_enums=True)
    for resource in export["resourceSpans"]:
        for scope in resource["scopeSpans"]:
            for span in scope["spans"]:
                trim(span)
                for item in (span, *span.get("links", ())):
                    _ids_to_hex(item)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(export, separators=(",", ":")) + "\n", encoding="utf-8")


def _ids_to_hex(item: dict[str, Any]) -> None:
    for field in ID_FIELDS:
        if field in item:
            item[field] = base64.b64decode(item[field]).hex()
