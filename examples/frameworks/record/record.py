"""Record one framework's scenarios, each as one OTLP/JSON file."""

import argparse
import importlib
import tempfile
from pathlib import Path

from offline import go_offline
from opentelemetry import trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from otlp_json import write_trace
from scripted_model import serve

FRAMEWORKS = ("langgraph", "crewai", "autogen")
TRACES = Path(__file__).resolve().parent.parent / "traces"


def record(framework: str, out: Path) -> None:
    exporter = InMemorySpanExporter()
    provider = TracerProvider(resource=Resource.create({"service.name": framework}))
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    trace.set_tracer_provider(provider)

    agent = importlib.import_module(f"{framework}_agent")
    agent.instrument()
    for scenario, script in agent.SCENARIOS.items():
        exporter.clear()
        with serve(script) as base_url:
            agent.run(base_url)
        spans = exporter.get_finished_spans()
        write_trace(spans, out / framework / f"{scenario}.json")
        print(f"{framework}/{scenario}: {len(spans)} spans")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("framework", choices=FRAMEWORKS)
    parser.add_argument("--out", type=Path, default=TRACES, help="default: ../traces")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as storage_dir:
        go_offline(storage_dir)
        record(args.framework, args.out)


if __name__ == "__main__":
    main()
