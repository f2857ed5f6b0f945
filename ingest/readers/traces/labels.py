"""A trace's project, model, task, trial, answer and verdict: from settings, else by default."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from operator import methodcaller
from typing import Any

from ...options import Lookup
from ...rows import Problem, Session, Span
from ...source import Source
from ...values import as_answer, as_float, as_int, as_label, as_text
from ..verdicts import PARTIAL_SCORE, is_partial, passes, verdict_in
from .attributes import flatten
from .fields import first, from_json, is_missing, unpacked
from .raw import Attributes, RawSpan

Level = list[tuple[RawSpan, Span]]

_PROJECT_KEYS = ("openinference.project.name", "project.name", "service.name")
_TASK_KEYS = ("gaia.task_id", "benchmark.task_id", "metadata.task_id", "task_id")
_ANSWER_MEMBERS = ("final_answer", "answer", "output", "raw")
# Spans with these keys hold their framework's own task ids.
_FRAMEWORK_KEYS = (
    *("task_key", "task_fingerprint", "crew_key", "crew_id", "crewai_version"),
    *("langgraph_node", "metadata.langgraph_node"),
)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def label_session(
    session: Session,
    source: Source,
    header: Attributes,
    levels: list[Level],
    problems: list[Problem],
) -> None:
    trace = _Trace(source.path, header, levels, session.line, problems)
    lookups = source.options.traces
    session.project = as_label(trace.look_up("project", lookups.project)) or trace.project()
    session.model = as_label(trace.look_up("model", lookups.model))
    task = trace.look_up("task_id", lookups.task_id) if lookups.task_id else trace.task()
    session.task_id = as_label(task)

    def value_of(name: str, lookup: Lookup | None, default: Callable[[], Any]) -> Any:
        if lookup:
            return trace.look_up(name, lookup)
        return default() if session.task_id else None

    trial = value_of("trial", lookups.trial, lambda: trace.at_root("trial"))
    session.trial = as_int(trial)
    if trial is not None and session.trial is None:
        trace.warn(
            f"The trial '{_brief(trial)}' is not a whole number, so it was left out.", "trial"
        )

    session.answer = as_answer(value_of("answer", lookups.answer, trace.answer))

    verdict = value_of("verdict", lookups.verdict, lambda: trace.at_root("is_correct"))
    session.score = as_float(verdict)
    if session.score is not None:
        pass_score = source.options.benchmarks.pass_score
        session.verdict = passes(session.score, pass_score)
        if is_partial(session.score, pass_score):
            problems.append(Problem(PARTIAL_SCORE, session.line, "warning"))
    elif verdict is not None:
        session.verdict = verdict_in(verdict)
        if session.verdict is None:
            trace.warn(
                f"The verdict '{_brief(verdict)}' is not true, false or a number.", "verdict"
            )
    if session.verdict is not None:
        session.verdict_basis = "attribute"


@dataclass
class _Trace:
    path: str
    header: Attributes
    levels: list[Level]
    line: int | None
    problems: list[Problem]

    def warn(self, cause: str, setting: str) -> None:
        message = f"{cause} Say where to find it with the setting traces.{setting}."
        self.problems.append(Problem(message, self.line, "warning"))

    def look_up(self, setting: str, lookup: Lookup | None) -> Any:
        if lookup is None:
            return None
        is_whole = bool(self.header or self.levels[0])
        key = lookup.attribute
        # Nearly every span has an output, so the top of a mere part must not pass for the root.
        if key and (key != "output.value" or self.levels[0] or key in self.header):
            skipped = ("LLM", "TOOL") if key == "output.value" else ()
            for values in self._by_depth(lambda attributes: _find(attributes, key), skipped):
                return self._choose(setting, values)
        if found := lookup.in_path(self.path):
            return found
        if is_whole:
            self.warn(f"A trace has no {setting} where the settings look for it.", setting)
        return None

    def project(self) -> str | None:
        for key in _PROJECT_KEYS:
            for names in self._by_depth(methodcaller("get", key)):
                for name in filter(None, map(as_label, names)):
                    if not name.startswith("unknown_service"):
                        return name
        return None

    def task(self) -> Any:
        for values in self._by_depth(_default_task, ("TOOL",)):
            return self._choose("task_id", values)
        return None

    def at_root(self, key: str) -> Any:
        roots = [part for raw, _ in self.levels[0] for part in (raw.attributes, raw.resource)]
        values = (first(part, key, f"metadata.{key}") for part in (self.header, *roots))
        return next((value for value in values if value is not None), None)

    def answer(self) -> Any:
        holder = self.header
        if "output.value" not in holder and len(self.levels[0]) == 1:
            holder = self.levels[0][0][0].attributes
        output = first(holder, "output.value")
        if holder.get("output.mime_type") == "application/json":
            output = from_json(output)
        state = unpacked(output)
        if isinstance(state, dict):
            output = first(state, *_ANSWER_MEMBERS)
            if output is not None and not _is_structured(output):
                return output
        elif not _is_structured(state):
            return output
        self.warn("A trace's output is a structure, so it was not taken as its answer.", "answer")
        return None

    def _by_depth(
        self, get: Callable[[Attributes], Any], skipped_kinds: tuple[str, ...] = ()
    ) -> Iterator[list[Any]]:
        """The values at each depth that has any, from the top."""
        if not is_missing(value := get(self.header)):
            yield [value]
        for level in self.levels:
            values = []
            for raw, span in level:
                is_skipped = span.kind in skipped_kinds and span.parent_span_id is not None
                value = None if is_skipped else get(raw.attributes)
                if is_missing(value):
                    value = get(raw.resource)
                if not is_missing(value):
                    values.append(value)
            if values:
                yield values

    def _choose(self, setting: str, values: list[Any]) -> Any:
        """Among spans equally near the root, the last has the last word on the outcome."""
        if setting in ("answer", "verdict"):
            return values[-1]
        if setting in ("task_id", "trial") and len(set(map(as_label, values))) > 1:
            self.warn(f"A trace names several {setting}s, so it was given none.", setting)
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
    """An attribute, a metadata key, or a member of an attribute that holds JSON."""
    if (value := first(attributes, key, f"metadata.{key}")) is not None:
        return value
    outer = key
    while outer := outer.rpartition(".")[0]:
        if isinstance(members := unpacked(attributes.get(outer)), dict):
            return flatten(members).get(key[len(outer) + 1 :])
    return None


def _is_structured(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return any(isinstance(item, dict | list) for item in items)


def _brief(value: Any) -> str:
    return (as_text(value) or "")[:40]
