"""Scores that stand on a span: OpenTelemetry's evaluation events and OpenInference's lists."""

from collections.abc import Iterator

from ...decode.values import as_label
from ...rows import Score
from ..toolkit.fields import Object, as_object, below, first, nested, objects_in, unpacked
from ..toolkit.scores import scores_of
from .raw import RawSpan

_LISTS = tuple(
    f"{level}{kind}"
    for level in ("", "trace.", "session.")
    for kind in ("annotations", "evaluations")
)


def scores_on(span: RawSpan) -> Iterator[Score]:
    for event in span.events:
        if event.name == "gen_ai.evaluation.result":
            yield from _score(below(event.attributes, "gen_ai.evaluation."), "OpenTelemetry", span)
    listed = {key: value for key, value in span.attributes.items() if key.startswith(_LISTS)}
    if not listed:
        return
    for key in _LISTS:
        for item in objects_in(nested(unpacked(listed.get(key)) or below(listed, f"{key}."))):
            fields = as_object(first(item, "annotation", "evaluation"))
            yield from _score(fields, "OpenInference", span)


def _score(fields: Object, source: str, span: RawSpan) -> Iterator[Score]:
    value = fields.get("score.value") if source == "OpenTelemetry" else fields.get("score")
    return scores_of(
        as_label(fields.get("name")) or "score",
        value,
        source,
        label=first(fields, "score.label", "label"),
        explanation=fields.get("explanation"),
        span_id=span.span_id,
        scored_at=span.ended_at,
    )
