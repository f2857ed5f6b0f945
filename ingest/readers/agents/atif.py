"""Read the Agent Trajectory Interchange Format (ATIF), with its continuations and subagents."""

import posixpath
from collections.abc import Iterator

from ...decode.values import as_label, as_text, as_time
from ...rows import Row, Span
from ...source import Source
from ..toolkit.fields import Object, as_object, dig, find, objects_in
from ..toolkit.messages import Call, tool_result_in
from ..toolkit.metadata import attributes_in
from ..toolkit.runs import folder_as_run, move_to
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import Timeline, reply_of
from ..toolkit.totals import set_stated_usage
from ..toolkit.usage import usage_in_object, whole_usage
from ..toolkit.written_calls import written_calls
from .records import format_of_records

_UNLOGGED_CALLS = (
    "The total may count calls that are in no step here: one that a timeout cut off, or those of a "
    "subagent whose file is missing."
)


def is_trajectory(record: Object) -> bool:
    return str(record.get("schema_version")).startswith("ATIF-") and "steps" in record


def _read(file: SessionFile, record: Object, line: int) -> Iterator[Row]:
    source = file.source
    stem = posixpath.basename(source.path_without_suffix).removesuffix(".trajectory")
    own_id = as_label(record.get("session_id"))
    session = file.session(
        own_id if own_id and (stem == "trajectory" or len(source.records) > 1) else stem, line
    )
    if len(source.records) == 1:
        folder = source.folder.rpartition("/")[0] if stem == "trajectory" else source.folder
        move_to(session, folder_as_run(folder, "trajectories"))
    session.model = as_label(dig(record, "agent.model_name"))
    session.attributes = attributes_in(
        {"agent": dig(record, "agent.name"), "version": dig(record, "agent.version")}
    )
    timeline = Timeline(file, session)
    totals = TrajectoryFiles(source, posixpath.basename(source.path)).add_to(timeline, record)
    timeline.finish()
    set_stated_usage(session, usage_in_object(totals, timeline.warn), reason=_UNLOGGED_CALLS)
    file.apply_settings(session, record)
    yield session


class TrajectoryFiles:
    """A trajectory's files. `name` is the path of the first one from the folder of `source`."""

    def __init__(self, source: Source, name: str) -> None:
        self._source = source
        self._folder, file_name = posixpath.split(name)
        # Files that were renamed together, by a prefix, still refer to each other without it.
        self._prefix = file_name.removesuffix("trajectory.json")
        self._seen = {name}

    def add_to(self, timeline: Timeline, document: Object) -> Object:
        """Add a document and its continuations. Return the last one's totals, which cover all."""
        totals: Object = {}
        while document:
            embedded = {
                as_label(sub.get("trajectory_id")): sub
                for sub in objects_in(document.get("subagent_trajectories"))
            }
            for step in objects_in(document.get("steps")):
                if not step.get("is_copied_context"):
                    self._add_step(
                        timeline, step, as_label(dig(document, "agent.model_name")), embedded
                    )
            for subagent in embedded.values():
                self._add_subagent(timeline, subagent, None)
            totals = _usage(as_object(document.get("final_metrics")), "total_") or totals
            document = self._open(timeline, document.get("continued_trajectory_ref"))
        return totals

    def _add_step(
        self,
        timeline: Timeline,
        step: Object,
        model: str | None,
        embedded: dict[str | None, Object],
    ) -> None:
        at = as_time(step.get("timestamp"))
        if step.get("source") != "agent":
            timeline.say(
                "user" if step.get("source") == "user" else "system", step.get("message"), at
            )
        else:
            message = reply_of(
                step.get("message"),
                *map(_call, objects_in(step.get("tool_calls"))),
                reasoning=step.get("reasoning_content"),
            )
            message.calls = message.calls or written_calls(message.text)
            if step.get("llm_call_count") == 0:
                timeline.add_calls(message, at)
            else:
                usage = _usage(as_object(step.get("metrics")))
                timeline.add_reply(
                    message, at, model=as_label(step.get("model_name")) or model, usage=usage
                )
        for result in objects_in(dig(step, "observation.results")):
            caller = None
            if result.get("content") is not None or result.get("source_call_id"):
                is_error = find(result, "extra.is_error", "extra.tool_result_is_error")
                is_error = is_error or dig(step, "extra.tool_result_is_error")
                fields = {"content": result.get("content"), "id": result.get("source_call_id")}
                seen = tool_result_in(fields | {"is_error": is_error})
                # A step without calls may have an observation too, such as a parser's complaint.
                caller = timeline.add_result(seen, may_lack_call=not seen.call_id)
            for link in objects_in(result.get("subagent_trajectory_ref")):
                subagent = embedded.pop(as_label(link.get("trajectory_id")), None)
                self._add_subagent(
                    timeline, subagent or self._open(timeline, link.get("trajectory_path")), caller
                )

    def _add_subagent(self, timeline: Timeline, document: Object, caller: Span | None) -> None:
        if document:
            subagent = timeline.subagent(
                as_label(dig(document, "agent.name")) or "subagent", caller
            )
            self.add_to(subagent, document)
            subagent.finish()

    def _open(self, timeline: Timeline, reference: object) -> Object:
        if not (path := as_label(reference)):
            return {}
        file_name = posixpath.basename(path)
        for candidate in (path, file_name, self._prefix + file_name):
            name = posixpath.normpath(posixpath.join(self._folder, candidate))
            if name in self._seen:
                return {}
            if document := self._source.companion_object(name):
                self._seen.add(name)
                return document
        timeline.warn(
            "It refers to a continuation or a subagent whose file is not beside it, so those steps "
            "are missing. Keep the files together, under the names that they were given."
        )
        return {}


def _call(fields: Object) -> Call:
    name = as_label(fields.get("function_name")) or "tool"
    return Call(
        name, as_text(fields.get("arguments")) or "{}", as_label(fields.get("tool_call_id"))
    )


def _usage(metrics: Object, prefix: str = "") -> Object:
    keys = ("prompt_tokens", "completion_tokens", "cached_tokens", "cost_usd")
    return whole_usage(
        *(metrics.get(prefix + key) for key in keys),
        cache_creation_input_tokens=dig(metrics, "extra.cache_creation_input_tokens"),
    )


FORMAT = format_of_records("ATIF", is_trajectory, _read)
