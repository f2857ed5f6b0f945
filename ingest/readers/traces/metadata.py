"""A trace's own metadata, as opposed to what tracing libraries record of every call."""

from ..toolkit.metadata import attributes_in
from .raw import Attributes, RawSpan

_LIBRARIES_OWN = (
    *("gen_ai.", "llm.", "input.", "output.", "openinference.", "tool.", "ai.", "gcp.", "entity."),
    *(
        "logfire.",
        "mlflow.",
        "langfuse.",
        "traceloop.",
        "langsmith.",
        "pydantic_ai.",
        "smolagents.",
    ),
    *("otel.", "code.", "exception.", "error.", "telemetry.", "process.", "host.", "os.", "span."),
    *("scores.", "annotations.", "evaluations.", "trace.annotations.", "trace.evaluations."),
    *("metadata.attributes.", "metadata.resourceAttributes.", "metadata.scope.", "events"),
    *("service.instance.id", "trace.total_"),
)
# Libraries put these on whichever span they describe, and they tell an agent's versions apart.
_VERSIONS = ("llm.prompt_template.version", "gen_ai.agent.version")
_LABELS = ("taskid", "metadatataskid", "trial", "metadatatrial", "iscorrect", "traceid")


def metadata_of(header: Attributes, roots: list[RawSpan], spans: list[RawSpan]) -> dict[str, str]:
    """From the trace's header, its roots and its resource. The first of them to say holds."""
    places = [
        header,
        *(root.attributes for root in roots),
        *(s.resource for s in roots or spans[:1]),
    ]
    own = {
        key: value
        for place in reversed(places)
        for key, value in place.items()
        if not isinstance(value, dict) and key != "metadata" and not key.startswith(_LIBRARIES_OWN)
    }
    versions = {
        key: span.attributes[key] for span in spans for key in _VERSIONS if key in span.attributes
    }
    return attributes_in(versions | own, _LABELS)
