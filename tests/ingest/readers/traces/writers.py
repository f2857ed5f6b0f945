"""A random trace, and the same trace as each tool would export it."""

import base64
import csv
import io
import json
from datetime import datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq

from tests.ingest.readers.traces.reading import lines
from tracemart.ingest.rows import Span

EPOCH = datetime(1970, 1, 1)


def random_trace(rng):
    spans = []
    for number in range(rng.randint(2, 9)):
        kind = rng.choice(["LLM", "TOOL", "AGENT", "CHAIN", "SPAN"])
        start = datetime(2025, 5, 1) + timedelta(seconds=number, microseconds=rng.randrange(10**6))
        microseconds = rng.randrange(1, 10**8)
        span = Span(
            span_id=f"{rng.getrandbits(rng.choice([40, 64])) + 1:016x}",
            parent_span_id=rng.choice(spans).span_id if spans else None,
            kind=kind,
            name=f'naïve, "step" {number}',
            started_at=start,
            ended_at=start + timedelta(microseconds=microseconds),
            duration_ms=microseconds / 1000,
        )
        if kind == "LLM":
            span.llm_model, span.cost_usd = rng.choice(["m-1", "m-2"]), rng.randrange(1, 99) / 64
            span.input_tokens, span.output_tokens = rng.randrange(1, 999), rng.randrange(999)
            span.total_tokens = span.input_tokens + span.output_tokens
        if kind == "TOOL":
            span.arguments = json.dumps({"query": "it's\nhere", "page": number})
        if rng.random() < 0.3:
            span.is_error, span.error_type, span.error_message = True, "KeyError", "KeyError: 'x'"
        spans.append(span)
    return f"{rng.getrandbits(rng.choice([64, 128])) + 1:032x}", spans


def attributes(span):
    values = {
        "openinference.span.kind": None if span.kind == "SPAN" else span.kind,
        "llm.model_name": span.llm_model,
        "llm.token_count.prompt": span.input_tokens,
        "llm.token_count.completion": span.output_tokens,
        "llm.cost.total": span.cost_usd,
        "input.value": span.arguments,
    }
    return {key: value for key, value in values.items() if value is not None}


def micros(time):
    return (time - EPOCH) // timedelta(microseconds=1)


def iso(time):
    return time.isoformat() + "Z"


def otlp_span(trace, span, spell=str.upper, error=2):
    def typed(value):
        if isinstance(value, int):
            return {"intValue": str(value)}
        return {"stringValue" if isinstance(value, str) else "doubleValue": value}

    return {
        "traceId": spell(trace),
        "spanId": spell(span.span_id),
        "parentSpanId": spell(span.parent_span_id or ""),
        "name": span.name,
        "kind": 3,
        "startTimeUnixNano": f"{micros(span.started_at)}999",
        "endTimeUnixNano": f"{micros(span.ended_at)}001",
        "attributes": [{"key": k, "value": typed(v)} for k, v in attributes(span).items()],
        "status": {"code": error, "message": span.error_message} if span.is_error else {},
    }


def collector(trace, spans):
    exports = ([{"scopeSpans": [{"spans": [otlp_span(trace, span)]}]}] for span in spans)
    return lines(*({"resourceSpans": export} for export in exports))


def tempo(trace, spans):
    def spell(text):
        return base64.b64encode(bytes.fromhex(text)).decode()

    written = [otlp_span(trace, span, spell, "STATUS_CODE_ERROR") for span in spans]
    return {"batches": [{"instrumentationLibrarySpans": [{"spans": written}]}]}


def jaeger(trace, spans):
    def write(span):
        tags = attributes(span)
        if span.is_error:
            tags |= {"error": True, "otel.status_description": span.error_message}
        parent = {"refType": "CHILD_OF", "traceID": short, "spanID": span.parent_span_id}
        return {
            "traceID": short,
            "spanID": span.span_id.lstrip("0"),
            "operationName": span.name,
            "references": [parent] if span.parent_span_id else [],
            "startTime": micros(span.started_at),
            "duration": micros(span.ended_at) - micros(span.started_at),
            "tags": [{"key": key, "value": value} for key, value in tags.items()],
        }

    short = trace.lstrip("0")
    return {"data": [{"traceID": short, "spans": [write(span) for span in spans]}], "errors": None}


def sdk_span(trace, span):
    return {
        "name": span.name,
        "context": {"trace_id": f"0x{trace}", "span_id": f"0x{span.span_id}"},
        "kind": "SpanKind.CLIENT",
        "parent_id": span.parent_span_id and f"0x{span.parent_span_id}",
        "start_time": iso(span.started_at),
        "end_time": iso(span.ended_at),
        "status": {
            "status_code": "ERROR" if span.is_error else "UNSET",
            "description": span.error_message,
        },
        "attributes": attributes(span),
    }


def console(trace, spans):
    return "\n".join(json.dumps(sdk_span(trace, span), indent=4) for span in spans)


def sdk_integers(trace, spans):
    def write(span):
        return sdk_span(trace, span) | {
            "context": {"trace_id": int(trace, 16), "span_id": int(span.span_id, 16)},
            "parent_id": None,
            "parent": {"span_id": span.parent_span_id and int(span.parent_span_id, 16)},
            "start_time": micros(span.started_at) * 1000,
            "end_time": micros(span.ended_at) * 1000,
        }

    return {"spans": [write(span) for span in spans]}


def tree(trace, spans):
    def below(parent):
        return [
            {
                "span_id": span.span_id,
                "span_name": span.name,
                "span_kind": "Internal",
                "timestamp": iso(span.started_at),
                "duration": "PT{:.0f}M{:f}S".format(*divmod(span.duration_ms / 1000, 60)),
                "status_code": "Error" if span.is_error else "Ok",
                "status_message": span.error_message or "",
                "span_attributes": {key: str(value) for key, value in attributes(span).items()},
                "child_spans": below(span.span_id),
            }
            for span in spans
            if span.parent_span_id == parent
        ]

    return {"trace_id": trace, "spans": below(None)}


def dataframe(trace, spans):
    keys = dict.fromkeys(key for span in spans for key in attributes(span))

    def cell(value):
        return float(value) if isinstance(value, int) else value

    return [
        {
            "name": span.name,
            "span_kind": "UNKNOWN" if span.kind == "SPAN" else span.kind,
            "parent_id": span.parent_span_id,
            "start_time": iso(span.started_at),
            "end_time": iso(span.ended_at),
            "status_code": "ERROR" if span.is_error else "OK",
            "status_message": span.error_message or "",
            "context.span_id": span.span_id,
            "context.trace_id": trace,
        }
        | {f"attributes.{key}": cell(attributes(span).get(key)) for key in keys}
        for span in spans
    ]


def dataframe_columns(trace, spans):
    rows = dataframe(trace, spans)
    return {name: {row["context.span_id"]: row[name] for row in rows} for name in rows[0]}


def dataframe_index(trace, spans):
    return {row["context.span_id"]: row for row in dataframe(trace, spans)}


def dataframe_split(trace, spans):
    rows = dataframe(trace, spans)
    return {"columns": list(rows[0]), "data": [list(row.values()) for row in rows]}


def observations(trace, spans):
    def write(span):
        usage = {"input": span.input_tokens, "output": span.output_tokens}
        return {
            "id": span.span_id,
            "traceId": trace,
            "parentObservationId": span.parent_span_id,
            "type": "GENERATION" if span.kind == "LLM" else span.kind,
            "name": span.name,
            "startTime": iso(span.started_at),
            "endTime": iso(span.ended_at),
            "level": "ERROR" if span.is_error else "DEFAULT",
            "statusMessage": span.error_message,
            "model": span.llm_model,
            "input": span.arguments,
            "usageDetails": usage if span.kind == "LLM" else {},
            "totalCost": span.cost_usd or 0,
        }

    return [write(span) for span in spans]


def blob_rows(trace, spans):
    def snake(key):
        key = "providedModelName" if key == "model" else key
        return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in key)

    return [
        {snake(key): json.dumps(v) if isinstance(v, dict) else v for key, v in row.items()}
        for row in observations(trace, spans)
    ]


def upper_case(trace, spans):
    return [{key.upper(): cell for key, cell in row.items()} for row in dataframe(trace, spans)]


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def as_parquet(rows, schema=None):
    data = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows, schema), data)
    return data.getvalue()


# File name: the format that must read it, and its writer.
WRITERS = {
    "collector.jsonl": ("otlp", collector),
    "tempo.json": ("otlp", tempo),
    "jaeger.json": ("jaeger", jaeger),
    "console.json": ("otel_sdk", console),
    "integers.json": ("otel_sdk", sdk_integers),
    "texts.json": ("otel_sdk", lambda id, spans: [json.dumps(sdk_span(id, s)) for s in spans]),
    "tree.json": ("span_tree", tree),
    "frame.jsonl": ("phoenix", lambda *trace: lines(*dataframe(*trace))),
    "frame.csv": ("phoenix", lambda *trace: as_csv(dataframe(*trace))),
    "frame.parquet": ("phoenix", lambda *trace: as_parquet(dataframe(*trace))),
    "upper.csv": ("phoenix", lambda *trace: as_csv(upper_case(*trace))),
    "columns.json": ("phoenix", dataframe_columns),
    "index.json": ("phoenix", dataframe_index),
    "split.json": ("phoenix", dataframe_split),
    "observations.json": ("langfuse", observations),
    "page.json": ("langfuse", lambda *trace: {"data": observations(*trace), "meta": {"page": 1}}),
    "blob.csv": ("langfuse", lambda *trace: as_csv(blob_rows(*trace))),
    "blob.parquet": ("langfuse", lambda *trace: as_parquet(blob_rows(*trace))),
}
