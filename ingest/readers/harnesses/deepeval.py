"""Read DeepEval's test runs."""

from collections.abc import Iterator

from ...decode.values import as_float, as_label, as_text, as_time
from ...rows import Problem, Row, Session, Span
from ...source import Format, Source
from ..toolkit.errors import mark_error
from ..toolkit.fields import Object, as_object, dig, fields_of, first, objects_in
from ..toolkit.ids import UNNAMED
from ..toolkit.messages import Call, tool_result_in
from ..toolkit.metadata import attributes_in
from ..toolkit.runs import folder_as_run, move_to, without_last
from ..toolkit.scores import scores_of
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import ROOT_ID, Timeline, reply_of
from ..toolkit.times import set_times
from ..toolkit.totals import set_stated_usage, total_of
from ..toolkit.usage_objects import usage_in_object, whole_usage
from .task_names import task_ids

SOURCE = "DeepEval"
_SPAN_LISTS = {
    "agentspans": "AGENT",
    "basespans": "SPAN",
    "llmspans": "LLM",
    "toolspans": "TOOL",
    "retrieverspans": "RETRIEVER",
}
_ONLY_A_LINK = (
    "DeepEval sent this run away and kept only its link. Set DEEPEVAL_RESULTS_FOLDER to keep it."
)


def recognises(source: Source) -> bool:
    return any("testRunLink" in record or _cases(_run_in(record)) for record in source.sample(1))


def _run_in(record: Object) -> Object:
    return as_object(record.get("testRunData")) or record


def _cases(run: Object) -> list[Object]:
    keys = ("testCases", "conversationalTestCases", "test_cases", "conversational_test_cases")
    is_run = not run.keys().isdisjoint(("metricsScores", "metrics_scores", "runDuration"))
    return [fields_of(case) for key in keys if is_run for case in objects_in(run.get(key))]


def read(source: Source) -> Iterator[Row]:
    file = SessionFile(source)
    for line, record in source.records:
        run = _run_in(as_object(record))
        if not (cases := _cases(run)):
            yield Problem(_ONLY_A_LINK, line, "warning")
        settings = as_object(run.get("hyperparameters"))
        model = as_label(first(fields_of(settings), "model", "modelname"))
        for case, task_id in zip(cases, task_ids(list(map(_test, cases))), strict=True):
            session = _session(file, case, task_id, model, line)
            if f"/{source.folder}".endswith("/.deepeval"):
                move_to(
                    session, folder_as_run(without_last(source.folder, ".deepeval"), "deepeval")
                )
            session.project = as_label(run.get("datasetAlias"))
            session.attributes = attributes_in(
                settings | as_object(first(case, "metadata", "additionalmetadata"))
            )
            file.apply_settings(session, case)
            yield session
        yield from total_of("successes", run.get("testPassed"))
    yield from file.problems()


def _test(case: Object) -> tuple[str, object]:
    """Return a case's name and what it asks. Under pytest, the name may be the test function's."""
    asked = first(case, "input", "scenario") or dig(case, "turns.0.content")
    name = as_label(case.get("name")) or f"test_case_{case.get('order')}"
    return name, [asked, first(case, "expectedoutput", "expectedoutcome"), case.get("context")]


def _session(file: SessionFile, case: Object, name: str, model: str | None, line: int) -> Session:
    session = file.session(name, line)
    session.task_id, session.model = name, model
    session.question = as_label(first(case, "input", "scenario"))
    timeline = Timeline(file, session)
    turns = [fields_of(turn) for turn in objects_in(case.get("turns"))]
    exchange = [
        {"role": "user", "content": case.get("input")},
        case | {"role": "assistant", "content": case.get("actualoutput")},
    ]
    has_trace = _add_trace(timeline, fields_of(case.get("trace")))
    for turn in turns or exchange:
        if turn.get("role") == "assistant" and not has_trace:
            _add_reply(timeline, turn)
        else:
            timeline.say(str(turn.get("role")), turn.get("content"))
    if seconds := as_float(case.get("completiontime")):
        timeline.agent.duration_ms = seconds * 1000
    used = whole_usage(
        case.get("inputtokencount"), case.get("outputtokencount"), cost=case.get("tokencost")
    )
    set_stated_usage(session, usage_in_object(used, timeline.warn))

    file.labeller(session, case).set("verdict", case.get("success"))
    session.verdict_basis, session.end_reason = session.verdict_basis and "harness", "completed"
    metrics = objects_in(case.get("metricsdata"))
    _note_grading(session, metrics)
    for metric in metrics:
        reason = first(metric, "error", "reason")
        session.scores += scores_of(
            str(metric.get("name")), metric.get("score"), SOURCE, explanation=reason
        )
    if isinstance(case.get("expectedtools"), list):
        file.set_expected_steps(session, objects_in(case["expectedtools"]), _argument_rule)
    return session


def _note_grading(session: Session, metrics: list[Object]) -> None:
    if session.verdict is None:
        session.evidence["ungraded"] = "DeepEval neither passed nor failed the test case."
    # A flaky metric decides nothing, and a case that failed another metric was fairly failed.
    deciding = (metric for metric in metrics if not metric.get("flaky"))
    unmet = [m for m in deciding if m.get("error") or m.get("success") is False]
    if unmet and all(metric.get("error") for metric in unmet):
        session.evidence["grader_never_ran"] = "A metric ended in an error, and no other failed."


def _add_reply(timeline: Timeline, turn: Object) -> None:
    # A test case lists the tools that were called, but not the model's calls between them.
    for tool in map(fields_of, objects_in(turn.get("toolscalled"))):
        call = Call(as_label(tool.get("name")) or "tool", as_text(tool.get("inputparameters")))
        timeline.add_calls(reply_of(None, call))
        timeline.add_result(tool_result_in({"content": tool.get("output")}))
    timeline.add_reply(reply_of(turn.get("content")))


def _add_trace(timeline: Timeline, trace: Object) -> bool:
    spans = [
        (kind, fields_of(span))
        for key, kind in _SPAN_LISTS.items()
        for span in objects_in(trace.get(key))
    ]
    for kind, fields in spans:
        parent = as_label(fields.get("parentuuid")) or ROOT_ID
        span = Span(str(fields.get("uuid")), parent, kind, as_label(fields.get("name")) or UNNAMED)
        set_times(span, as_time(fields.get("starttime")), as_time(fields.get("endtime")))
        span.output = as_text(fields.get("output"))
        if kind == "TOOL":
            span.arguments = as_text(fields.get("input"))
        else:
            span.input = as_text(fields.get("input"))
        if kind == "LLM":
            span.llm_model = as_label(fields.get("model"))
            timeline.set_usage(span, _usage(fields))
        if fields.get("error") or fields.get("status") == "ERRORED":
            mark_error(span, as_text(fields.get("error")))
        timeline.session.spans.append(span)
    return bool(spans)


def _usage(span: Object) -> Object:
    sent, received = as_float(span.get("inputtokencount")), as_float(span.get("outputtokencount"))
    cost = (sent or 0) * (as_float(span.get("costperinputtoken")) or 0)
    cost += (received or 0) * (as_float(span.get("costperoutputtoken")) or 0)
    return whole_usage(sent, received, cost=cost or None)


def _argument_rule(tool: Object) -> Object:
    # An expected tool that lists no parameters accepts any.
    arguments = as_object(fields_of(tool).get("inputparameters"))
    return {"args": arguments, "match": "exact"} | ({} if arguments else {"keys": []})


FORMAT = Format(SOURCE, recognises, read)
