"""Find a trace's labels, such as its project, task and answer, and its metadata attributes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, repeat
from operator import contains, methodcaller
from typing import Any

from ...decode.values import as_label
from ...rows import Problem, Session
from ...source import Source
from ..toolkit.fields import first, flatten, unpacked
from ..toolkit.labels import Labeller
from ..toolkit.metadata import attributes_in
from ..toolkit.placeholders import is_hidden, is_missing
from .outcomes import answer_in, last_reply
from .raw import Attributes, RawSpan, SpanPairs
from .span_values import output_of

_PROJECT_KEYS = ("openinference.project.name", "project.name", "service.name")
_TASK_KEYS = ("gaia.task_id", "benchmark.task_id", "metadata.task_id", "task_id")
_CONVERSATION_KEYS = ("session.id", "gen_ai.conversation.id", "thread_id")
# Spans with these keys hold their framework's own task ids.
_FRAMEWORK_KEYS = (
    *("task_key", "task_fingerprint", "crew_key", "crew_id", "crewai_version"),
    *("langgraph_node", "metadata.langgraph_node"),
)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_LIBRARY_PREFIXES = (
    *("gen_ai.", "llm.", "input.", "output.", "openinference.", "tool.", "ai.", "gcp.", "entity."),
    *("logfire.", "mlflow.", "langfuse.", "traceloop.", "langsmith.", "pydantic_ai."),
    "smolagents.",
    *("otel.", "code.", "exception.", "error.", "telemetry.", "process.", "host.", "os.", "span."),
    *("scores.", "annotations.", "evaluations.", "trace.annotations.", "trace.evaluations."),
    *("metadata.attributes.", "metadata.resourceAttributes.", "metadata.scope.", "events"),
    *("service.instance.id", "trace.total_"),
)
# Libraries put these on whichever span they describe, and they tell an agent's versions apart.
_VERSION_KEYS = ("llm.prompt_template.version", "gen_ai.agent.version")
_LABEL_KEYS = ("taskid", "metadatataskid", "trial", "metadatatrial", "iscorrect", "traceid")


def label_session(
    session: Session,
    source: Source,
    header: Attributes,
    levels: list[SpanPairs],
    problems: list[Problem],
) -> None:
    def warn(message: str) -> None:
        problems.append(Problem(message, session.line, "warning"))

    # One labeller for both would be a cycle, and keep the whole file's spans for the collector.
    trace = _Trace(header, levels, Labeller(session, source, warn).warn_of)
    labeller = Labeller(session, source, warn, trace.find)
    labeller.apply_settings(is_whole=bool(header or levels[0]))
    session.project = session.project or trace.project()
    session.conversation = as_label(labeller.look_up("session"))
    session.is_turn = session.conversation is not None
    if not labeller.has_setting("session"):
        session.conversation = as_label(trace.at_root(*_CONVERSATION_KEYS))
    elif not session.is_turn and (header or levels[0]):
        labeller.warn_of("session", "A trace has no session where the settings look for it.")
    # These defaults are guesses, so a setting rules them out even where it finds nothing.
    if not labeller.has_setting("task_id"):
        labeller.set("task_id", trace.task())
    if not labeller.has_setting("verdict"):
        labeller.set("verdict", trace.at_root("is_correct"))
    if session.task_id and not labeller.has_setting("trial"):
        labeller.set("trial", trace.at_root("trial"))
    # Only one turn of a conversation may name its task.
    if (session.task_id or session.is_turn) and not labeller.has_setting("answer"):
        answer = trace.answer()
        if answer is None and levels[0] and session.verdict is None:
            answer = last_reply([copy for level in levels for copy in level], session.messages)
        labeller.set("answer", answer)


@dataclass
class _Trace:
    header: Attributes
    levels: list[SpanPairs]
    warn_of: Callable[[str, str], None]

    def find(self, label: str, key: str) -> Any:
        # Nearly every span has an output, so in a partial trace without its root, none is taken.
        if key != "output.value" or self.levels[0] or key in self.header:
            skipped = ("LLM", "TOOL") if key == "output.value" else ()
            for values in self._by_depth(lambda attributes: _find(attributes, key), skipped):
                return self._choose(label, values)
        return None

    def project(self) -> str | None:
        places = [self.header]
        for raw, _ in chain(*self.levels):
            places += raw.attributes, raw.resource
            if raw.events:
                places += (event.attributes for event in raw.events)
        for key in _PROJECT_KEYS:
            if not any(map(contains, places, repeat(key))):
                continue
            for names in self._by_depth(methodcaller("get", key)):
                for name in filter(None, map(as_label, names)):
                    if not name.startswith("unknown_service"):
                        return name
        return None

    def task(self) -> Any:
        for values in self._by_depth(_default_task, ("TOOL",)):
            return self._choose("task_id", values)
        return None

    def at_root(self, *keys: str) -> Any:
        roots = [part for raw, _ in self.levels[0] for part in (raw.attributes, raw.resource)]
        names = [name for key in keys for name in (key, f"metadata.{key}")]
        for part in (self.header, *roots):
            if (value := first(part, *names)) is not None:
                return value
        return None

    def answer(self) -> Any:
        holder, output = self.header, first(self.header, "output.value")
        if "output.value" not in holder and len(self.levels[0]) == 1:
            root = self.levels[0][0][0]
            holder, output = root.attributes, output_of(root)
        if is_hidden(holder.get("output.value")):
            self.warn_of("answer", "A trace's output is hidden, so it has no answer to score.")
        # Vendors' own keys hold JSON, also where the result is plain text.
        is_quoted = "output.value" not in holder and str(output).startswith('"')
        try:
            is_json = is_quoted or holder.get("output.mime_type") == "application/json"
            return answer_in(output, is_json=is_json)
        except ValueError:
            cause = "A trace's output is a structure, so it was not taken as its answer."
            self.warn_of("answer", cause)
            return None

    def _by_depth(
        self, get: Callable[[Attributes], Any], skipped_kinds: tuple[str, ...] = ()
    ) -> Iterator[list[Any]]:
        """Yield the values at each depth that has any, from the top."""
        if not is_missing(value := get(self.header)):
            yield [value]
        for level in self.levels:
            values = []
            for raw, span in level:
                is_skipped = span.kind in skipped_kinds and span.parent_span_id is not None
                value = None if is_skipped else get(raw.attributes)
                for attributes in (raw.resource, *(event.attributes for event in raw.events[::-1])):
                    if is_missing(value):
                        value = get(attributes)
                if not is_missing(value):
                    values.append(value)
            if values:
                yield values

    def _choose(self, label: str, values: list[Any]) -> Any:
        """Choose among values of spans equally near the root. For an outcome, the last holds."""
        if label in ("answer", "verdict"):
            return values[-1]
        if label in ("task_id", "trial") and len(set(map(as_label, values))) > 1:
            self.warn_of(label, f"A trace names several {label}s, so it was given none.")
            return None
        return values[0]


def _default_task(attributes: Attributes) -> Any:
    for key in _TASK_KEYS:
        value = first(attributes, key)
        if value is None or isinstance(value, dict | list):
            continue
        is_in_framework = key in ("task_id", "metadata.task_id") and any(
            mark in attributes for mark in _FRAMEWORK_KEYS
        )
        if not (is_in_framework and _UUID.fullmatch(str(value))):
            return value
    return None


def _find(attributes: Attributes, key: str) -> Any:
    """Return an attribute, a metadata key's value, or a member of an attribute that holds JSON."""
    if (value := first(attributes, key, f"metadata.{key}")) is not None:
        return value
    outer = key
    while outer := outer.rpartition(".")[0]:
        if isinstance(members := unpacked(attributes.get(outer)), dict):
            return flatten(members).get(key[len(outer) + 1 :])
    return None


@lru_cache(maxsize=4096)
def _is_users_key(key: str) -> bool:
    return key != "metadata" and not key.startswith(_LIBRARY_PREFIXES)


def metadata_of(header: Attributes, roots: list[RawSpan], spans: list[RawSpan]) -> dict[str, str]:
    """Return a trace's own metadata: from its header, or else its roots, or else its resource."""
    places = [
        header,
        *(root.attributes for root in roots),
        *(s.resource for s in roots or spans[:1]),
    ]
    own = {
        key: value
        for place in reversed(places)
        for key, value in place.items()
        if _is_users_key(key) and not isinstance(value, dict)
    }
    versions = {
        key: span.attributes[key]
        for span in spans
        for key in _VERSION_KEYS
        if key in span.attributes
    }
    return attributes_in(versions | own, _LABEL_KEYS)
