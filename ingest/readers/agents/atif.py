"""Read the Agent Trajectory Interchange Format (ATIF), with its continuations and subagents."""

import posixpath
from collections.abc import Iterator
from datetime import datetime

from ...decode.values import as_int, as_label, as_text, as_time
from ...rows import Row, Span
from ...source import Source, stem_of
from ..toolkit.errors import Failure, failure_of_exit, mark_error
from ..toolkit.fields import Object, as_object, dig, find, objects_in
from ..toolkit.messages import Call, ParsedMessage, ToolResult, tool_result_in
from ..toolkit.metadata import attributes_in
from ..toolkit.runs import folder_as_run, move_to
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import Timeline, reply_of
from ..toolkit.totals import set_stated_usage
from ..toolkit.usage_objects import usage_in_object, whole_usage
from ..toolkit.written_calls import TERMINUS_COMPLAINT, written_calls
from .claude_code import NO_MODEL
from .codex_outputs import with_codex_failure
from .records import format_of_records

_UNLOGGED_CALLS = (
    "The total may count calls that are in no step here: one that a timeout cut off, or those of a "
    "subagent whose file is missing."
)
_MISSING_PART = "The trajectory refers to a continuation or a subagent that is missing."
# Harbor's converters keep these parts of a provider's usage in `metrics.extra`.
_EXTRA_USAGE = (
    *("cache_creation_input_tokens", "cache_write_input_tokens", "cache_creation"),
    *("reasoning_output_tokens", "service_tier", "speed", "total_tokens"),
)


def is_trajectory(record: Object) -> bool:
    return str(record.get("schema_version")).startswith("ATIF-") and "steps" in record


def _read(file: SessionFile, record: Object, line: int) -> Iterator[Row]:
    source = file.source
    stem = stem_of(source).removesuffix(".trajectory")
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
        self._embedded_ids: set[str | None] = set()

    def add_to(self, timeline: Timeline, document: Object) -> Object:
        """Add a document and its continuations. Return the last one's totals, which cover all."""
        totals: Object = {}
        while document:
            embedded = {
                as_label(sub.get("trajectory_id")): sub
                for sub in objects_in(document.get("subagent_trajectories"))
            }
            self._embedded_ids.update(embedded)
            agent = as_object(document.get("agent"))
            for step in objects_in(document.get("steps")):
                if step.get("is_copied_context"):
                    timeline.session.evidence["duplicate"] = (
                        "The trajectory repeats earlier steps as context, which count once."
                    )
                else:
                    self._add_step(timeline, step, agent, embedded)
            for subagent in embedded.values():
                self._add_subagent(timeline, subagent, None)
            totals = _usage(as_object(document.get("final_metrics")), "total_") or totals
            document = self._open(timeline, document.get("continued_trajectory_ref"))
        return totals

    def _add_step(
        self,
        timeline: Timeline,
        step: Object,
        agent: Object,
        embedded: dict[str | None, Object],
    ) -> None:
        at = as_time(step.get("timestamp"))
        if step.get("source") != "agent":
            timeline.say(
                "user" if step.get("source") == "user" else "system", step.get("message"), at
            )
        elif not _holds_only_a_result(step):
            _add_reply(timeline, step, at, as_label(agent.get("model_name")))
        for result in objects_in(dig(step, "observation.results")):
            caller = None
            if result.get("content") is not None or result.get("source_call_id"):
                seen = _result(result, as_object(step.get("extra")), str(agent.get("name")))
                # A step without calls may have an observation too, such as a parser's complaint.
                caller = timeline.add_result(seen, may_lack_call=not seen.call_id)
            for link in objects_in(result.get("subagent_trajectory_ref")):
                own_id, path = as_label(link.get("trajectory_id")), link.get("trajectory_path")
                if not path and own_id not in self._embedded_ids:
                    timeline.session.evidence["lost"] = _MISSING_PART
                subagent = embedded.pop(own_id, None) or self._open(timeline, path)
                self._add_subagent(timeline, subagent, caller)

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
        timeline.session.evidence["lost"] = _MISSING_PART
        timeline.warn(
            "It refers to a continuation or a subagent whose file is not beside it, so those steps "
            "are missing. Keep the files together, under the names that they were given."
        )
        return {}


def _holds_only_a_result(step: Object) -> bool:
    """Return whether the step is no call of the model. Some converters give each result a step."""
    if step.get("metrics") or step.get("tool_calls"):
        return False
    result = dig(step, "observation.results.0.content")
    return bool(dig(step, "extra.tool_call_id") or (result and result == step.get("message")))


def _add_reply(timeline: Timeline, step: Object, at: datetime | None, model: str | None) -> None:
    message, calls = _reply(step), as_int(step.get("llm_call_count"))
    own_model = as_label(step.get("model_name"))
    if own_model == NO_MODEL and message.text.startswith("API Error"):
        mark_error(timeline.add_reply(message, at, model=model), message.text, "APIError")
    elif calls == 0 or own_model == NO_MODEL:
        timeline.add_calls(message, at)
    else:
        usage = _usage(as_object(step.get("metrics")))
        span = timeline.add_reply(message, at, model=own_model or model, usage=usage)
        span.call_count = calls if calls and calls > 1 else None


def _reply(step: Object) -> ParsedMessage:
    calls = (
        Call(name, as_text(call.get("arguments")) or "{}", as_label(call.get("tool_call_id")))
        for call in objects_in(step.get("tool_calls"))
        if (name := as_label(call.get("function_name")))
    )
    message = reply_of(step.get("message"), *calls, reasoning=step.get("reasoning_content"))
    answer = str(dig(step, "observation.results.0.content"))
    if not (message.calls or answer.startswith(TERMINUS_COMPLAINT)):
        message.calls = written_calls(message.text)
    return message


def _result(result: Object, of_step: Object, agent: str) -> ToolResult:
    """Return a result. ATIF has no flag for a failure, so each converter keeps its own."""
    own = as_object(result.get("extra"))
    call_id = result.get("source_call_id") or of_step.get("tool_call_id")
    seen = tool_result_in({"content": result.get("content"), "id": call_id})
    if "codex" in agent.lower():
        seen = with_codex_failure(seen)
    elif agent == "claude-code" and not seen.text.startswith(("<tool_use_error>", "Exit code")):
        # Claude Code flags each failure, and may write no flag for a success.
        is_marked = seen.text.endswith("[error] tool reported failure")
        seen = seen._replace(
            failure=Failure(seen.text) if is_marked else None, has_clean_exit=False
        )
    if not (own or of_step):
        return seen
    details = as_object(as_object(of_step.get("tool_call_details")).get(seen.call_id or ""))
    stated = of_step | as_object(of_step.get("tool_metadata")) | as_object(details.get("metadata"))
    # A step's own status is that of the model's item, and says nothing of the tool.
    stated |= {"status": None} | own
    flag, status = find(stated, "is_error", "tool_result_is_error"), str(stated["status"]).lower()
    exit_code = as_int(find(stated, "exit_code", "exitCode", "exec_exit_code"))
    if exit_code is not None:
        seen = seen._replace(has_clean_exit=exit_code == 0)
    if exit_code or flag or status in ("error", "failed"):
        failure = failure_of_exit(exit_code, seen.text) or seen.failure or Failure(seen.text)
        return seen._replace(failure=failure)
    has_passed = exit_code == 0 or flag is False or status == "success"
    return seen._replace(failure=None) if has_passed else seen


def _usage(metrics: Object, prefix: str = "") -> Object:
    keys = ("prompt_tokens", "completion_tokens", "cached_tokens", "cost_usd")
    extra = as_object(metrics.get("extra"))
    parts = {key: extra[key] for key in _EXTRA_USAGE if key in extra}
    return whole_usage(*(metrics.get(prefix + key) for key in keys), **parts)


FORMAT = format_of_records("ATIF", is_trajectory, _read)
