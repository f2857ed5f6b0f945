"""Read promptfoo's results, as JSON or JSON Lines. Each provider and prompt is a run."""

from collections import defaultdict
from collections.abc import Iterator

from ...decode.values import as_float, as_int, as_label, as_text
from ...rows import Problem, Row, Session
from ...source import Format, Source
from ..toolkit.errors import error_type_of, mark_error
from ..toolkit.fields import Object, as_object, dig, find, objects_in, unpacked
from ..toolkit.messages import ParsedMessage, parse_message
from ..toolkit.metadata import attributes_in
from ..toolkit.scores import scores_of
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import Timeline, reply_of
from ..toolkit.totals import digest_of, total_of
from ..toolkit.usage import whole_usage

SOURCE = "promptfoo"
_ERROR = 2
_LONGEST_NAME = 40
_UNREAD_TRACES = (
    "The traces inside this file are not read. Export them as OTLP, or use `tracemart record`."
)


def recognises(source: Source) -> bool:
    return not source.is_declared and any(map(_results_in, source.sample(1)))


def _results_in(record: Object) -> list[Object]:
    listed = objects_in(find(record, "results.results", "results")) or [record]
    return [
        row
        for row in listed
        if row.keys() >= {"success", "provider", "prompt", "vars"}
        or row.keys() >= {"success", "testIdx", "promptIdx"}
    ]


def read(source: Source) -> Iterator[Row]:
    file = SessionFile(source)
    rows = [
        (line, row) for line, record in source.records for row in _results_in(as_object(record))
    ]
    whole = source.sample(1)[0]
    summary = as_object(whole.get("results")) or whole
    tasks = _task_ids([row for _, row in rows])
    prompts = list(
        dict.fromkeys(
            _prompt_label(row)
            for _, row in sorted(rows, key=lambda pair: as_int(pair[1].get("promptIdx")) or 0)
        )
    )
    for (line, row), task_id in zip(rows, tasks, strict=True):
        session = _session(file, row, task_id, line)
        session.project = as_label(dig(whole, "config.description"))
        session.variant = (
            f"prompt {prompts.index(_prompt_label(row)) + 1}" if len(prompts) > 1 else None
        )
        file.set_start(session, summary.get("timestamp"))
        file.apply_settings(session, row)
        yield session
    yield from total_of("successes", dig(summary, "stats.successes"))
    yield from total_of(
        "total_tokens",
        dig(summary, "stats.tokenUsage.total") or None,
        "promptfoo may leave out replies from its cache.",
    )
    if whole.get("traces"):
        yield Problem(_UNREAD_TRACES, severity="warning")
    yield from file.problems()


def _prompt_label(row: Object) -> str | None:
    return as_label(find(row, "prompt.label", "prompt.display", "promptId"))


def _task_ids(rows: list[Object]) -> list[str]:
    """Return each row's task, by description or variables: a test's repeats have other numbers."""
    tests = [
        (
            as_label(find(row, "testCase.description", "description")),
            digest_of([find(row, "testCase.vars", "vars"), dig(row, "testCase.assert")]) or "",
        )
        for row in rows
    ]
    digests = defaultdict(set)
    for description, digest in tests:
        digests[description].add(digest)
    return [
        description
        if description and len(digests[description]) == 1
        else f"{(description or 'test')[:_LONGEST_NAME]} {digest[:8]}"
        for description, digest in tests
    ]


def _session(file: SessionFile, row: Object, task_id: str, line: int) -> Session:
    session = file.session(task_id, line)
    session.task_id, session.model = task_id, as_label(find(row, "provider.label", "provider.id"))
    session.attributes = attributes_in(
        {"vars": row.get("vars"), "prompt_label": _prompt_label(row)}
        | as_object(dig(row, "testCase.metadata"))
    )
    timeline = Timeline(file, session)
    prompt = dig(row, "prompt.raw")
    messages = [
        message for message in map(parse_message, objects_in(unpacked(prompt))) if message.role
    ]
    for role, text in [(message.role, message.text) for message in messages] or [("user", prompt)]:
        timeline.say(role or "user", text)
    tokens = as_object(dig(row, "response.tokenUsage"))
    usage = whole_usage(
        tokens.get("prompt"),
        tokens.get("completion"),
        cost=row.get("cost"),
        total_tokens=tokens.get("total"),
        reasoning_tokens=dig(tokens, "completionDetails.reasoning"),
    )
    call = timeline.add_reply(_reply(dig(row, "response.output")), usage=usage)
    call.duration_ms = timeline.agent.duration_ms = as_float(row.get("latencyMs"))

    # promptfoo counts an error against its pass rate.
    session.verdict, session.verdict_basis = row["success"] is True, "harness"
    session.end_reason = "completed"
    if row.get("failureReason") == _ERROR or dig(row, "response.error"):
        error = as_text(find(row, "response.error", "error"))
        mark_error(call, error)
        session.end_reason, session.end_detail = "crashed", error_type_of(error)
    for name, value in ({"score": row.get("score")} | as_object(row.get("namedScores"))).items():
        session.scores += scores_of(name, value, SOURCE)
    for check in objects_in(dig(row, "gradingResult.componentResults")):
        asserted = (as_text(dig(check, f"assertion.{key}")) for key in ("type", "value"))
        criterion = ": ".join(filter(None, asserted)) or None
        session.scores += scores_of(
            "assertion",
            check.get("pass"),
            SOURCE,
            criterion=criterion,
            explanation=check.get("reason"),
        )
    return session


def _reply(output: object) -> ParsedMessage:
    """Return an output as a reply. One that calls tools is a list of calls, or a whole message."""
    key = "tool_calls" if dig(output, "0.function") else "content"
    fields = output if isinstance(output, dict) else {key: output}
    message = parse_message(fields | {"role": "assistant"})
    return message if message.calls else reply_of(output)


FORMAT = Format(SOURCE, recognises, read)
