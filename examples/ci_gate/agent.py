"""An agent that counts stock. Run it as `python agent.py 1`, or with 2 for its worse version.

It knows nothing of tracemart. Its model is a script, so it needs no key and no network.
"""

import json
import sys
from pathlib import Path

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

VERSION = sys.argv[1] if len(sys.argv) > 1 else "1"
STOCK = {
    "bolts": {"north": 12, "south": 8},
    "nuts": {"north": 30, "south": 0},
    "washers": {"north": 7, "south": 14},
    "screws": {"north": 48, "south": 2},
    "rivets": {"north": 5, "south": 0},
    "hinges": {"north": 16, "south": 4},
    "clamps": {"north": 21, "south": 6},
    "springs": {"north": 3, "south": 9},
}


def count_stock(item: str, depot: str) -> int:
    """How many of an item one depot holds."""
    return STOCK[item][depot]


def scripted_model(messages, info):
    """Version 2 saves a call by asking only the first depot."""
    parts = [part for message in messages for part in message.parts]
    counts = [part.content for part in parts if isinstance(part, ToolReturnPart)]
    depots = ["north", "south"] if VERSION == "1" else ["north"]
    if len(counts) == len(depots):
        return ModelResponse([TextPart(str(sum(counts)))])
    arguments = {"item": parts[0].content.split()[2], "depot": depots[len(counts)]}
    return ModelResponse([ToolCallPart("count_stock", arguments)])


def main():
    # The exporter takes its address from the environment.
    provider = TracerProvider(resource=Resource.create({"service.name": "stock-agent"}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    Agent.instrument_all()

    model = FunctionModel(scripted_model, model_name="scripted")
    agent = Agent(model, name="stock_agent", tools=[count_stock])
    for line in (Path(__file__).parent / "evals/metadata.jsonl").read_text("utf-8").splitlines():
        task = json.loads(line)
        # A root span that names the task and holds the answer is all that scoring needs.
        with provider.get_tracer("stock").start_as_current_span("task") as span:
            span.set_attributes({"task_id": task["task_id"], "input.value": task["Question"]})
            answer = agent.run_sync(task["Question"]).output
            span.set_attribute("output.value", answer)
        print(task["Question"], answer)


if __name__ == "__main__":
    main()
