"""Read promptfoo's results, as JSON or JSON Lines. Each provider and prompt is a run."""

import re
from collections.abc import Iterator

from ...decode.values import as_float, as_int, as_label, as_text
from ...rows import Problem, Row, Session, Span
from ...source import Format, Source
from ..toolkit.errors import error_type_of, mark_error
from ..toolkit.fields import Object, as_object, dig, find, objects_in, unpacked
from ..toolkit.messages import ParsedMessage, parse_message
from ..toolkit.metadata import attributes_in
from ..toolkit.scores import scores_of
from ..toolkit.session_file import SessionFile
from ..toolkit.timeline import Timeline, reply_of
from ..toolkit.totals import total_of
from ..toolkit.usage_objects import whole_usage
from .task_names import task_ids

SOURCE = "promptfoo"
_ERROR = 2
# A provider's limit, outage or refusal of the key, as promptfoo words it.
_PROVIDER_FAILED = re.compile(
    r"Rate limit exceeded|API (?:call )?error:? (?:401|403|429|5\d\d)\b"
    r"|API call error: .{0,80}(?:Request failed after|Request timed out|Rate limit)"
)
_MODEL_USAGE_KEYS = (
    "inputTokens",
    "outputTokens",
    "cacheReadInputTokens",
    "cacheCreationInputTokens",
)
_TOKENS_DIFFER = "promptfoo may count replies from its cache, and leave out a provider's cache."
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
    rows_kept = _last_attempts(rows)
    kept = [row for _, row, _ in rows_kept]
    tasks = task_ids(list(map(_test, kept)))
    for (line, row, is_retry), task_id, variant in zip(
        rows_kept, tasks, _variants(kept), strict=True
    ):
        session = _session(file, row, task_id, line)
        session.project, session.variant = as_label(dig(whole, "config.description")), variant
        if is_retry:
            session.evidence["superseded"] = "The test was run again after an error."
        file.set_start(session, summary.get("timestamp"))
        file.apply_settings(session, row)
        yield session
    yield from total_of("successes", dig(summary, "stats.successes"))
    yield from total_of("total_tokens", _paid_tokens(summary, kept), _TOKENS_DIFFER)
    if whole.get("traces"):
        yield Problem(_UNREAD_TRACES, severity="warning")
    yield from file.problems()


def _prompt_label(row: Object) -> str | None:
    return as_label(find(row, "prompt.label", "prompt.display", "promptId"))


def _provider(row: Object) -> str | None:
    return as_label(find(row, "provider.label", "provider.id"))


def _is_error(row: Object) -> bool:
    return row.get("failureReason") == _ERROR or bool(dig(row, "response.error"))


def _last_attempts(rows: list[tuple[int, Object]]) -> list[tuple[int, Object, bool]]:
    """Return the rows that no retry replaced, each with whether it replaced one.

    A retry adds a row for the same cell of the table, and only after an error.
    """
    kept: list[tuple[int, Object, bool]] = []
    places: dict[str, int] = {}
    for line, row in rows:
        cell = repr([row.get("testIdx"), row.get("promptIdx"), _provider(row), row.get("vars")])
        place = places.get(cell) if row.get("testIdx") is not None else None
        if place is not None and _is_error(kept[place][1]):
            kept[place] = line, row, True
        elif place is not None and _is_error(row):
            kept[place] = *kept[place][:2], True
        else:
            places[cell] = len(kept)
            kept.append((line, row, False))
    return kept


def _variants(rows: list[Object]) -> list[str | None]:
    """Return what tells a row's column from the others of its provider, if anything must."""
    columns = [(as_int(row.get("promptIdx")), _provider(row), _prompt_label(row)) for row in rows]
    distinct = sorted(dict.fromkeys(columns), key=lambda column: column[0] or 0)
    # One provider may stand twice with other settings, which the rows don't show.
    if len({column[1:] for column in distinct}) < len(distinct):
        return [f"column {(number or 0) + 1}" for number, _, _ in columns]
    prompts = list(dict.fromkeys(label for _, _, label in distinct))
    if len(prompts) == 1:
        return [None] * len(rows)
    return [f"prompt {prompts.index(label) + 1}" for _, _, label in columns]


def _test(row: Object) -> tuple[str | None, object]:
    """Return a test's name and content. Its number is no id, since its repeats have others."""
    content = [find(row, "testCase.vars", "vars"), dig(row, "testCase.assert")]
    return as_label(find(row, "testCase.description", "description")), content


def _token_usage(row: Object) -> Object:
    # The row's own copy outlasts a response that was stripped, and has zeros where there was none.
    copy = as_object(row.get("tokenUsage"))
    return as_object(dig(row, "response.tokenUsage")) or (copy if copy.get("total") else {})


def _is_cached(row: Object) -> bool:
    """Return whether the reply came from promptfoo's own cache, which not every provider flags."""
    tokens = _token_usage(row)
    is_all_cached = bool(tokens.get("total")) and tokens["total"] == tokens.get("cached")
    return dig(row, "response.cached") is True or is_all_cached


def _paid_tokens(summary: Object, rows: list[Object]) -> int | None:
    """Return the stated total of tokens, less the replies from the cache if it has them."""
    stated = as_int(dig(summary, "stats.tokenUsage.total"))
    totals = [as_int(_token_usage(row).get("total")) or 0 for row in rows]
    if stated == sum(totals):
        stated -= sum(n for n, row in zip(totals, rows, strict=True) if _is_cached(row))
    return stated or None


def _set_usage(timeline: Timeline, call: Span, row: Object) -> None:
    if _is_cached(row):
        call.input_tokens = call.output_tokens = call.total_tokens = 0
        call.cost_usd = 0.0
        return
    tokens, cache = _token_usage(row), as_object(dig(row, "response.metadata.cacheTokens"))
    details = as_object(tokens.get("completionDetails"))
    usage = whole_usage(
        tokens.get("prompt"),
        tokens.get("completion"),
        details.get("cacheReadInputTokens") or tokens.get("cached") or cache.get("read"),
        row.get("cost"),
        cache_creation_input_tokens=details.get("cacheCreationInputTokens") or cache.get("write"),
        total_tokens=tokens.get("total"),
        reasoning_tokens=details.get("reasoning"),
    )
    # The Claude Agent SDK's provider has its cache only here, and beside the input.
    if models := list(as_object(dig(row, "response.metadata.modelUsage")).values()):
        fresh, output, read, written = (
            sum(as_int(dig(model, key)) or 0 for model in models) for key in _MODEL_USAGE_KEYS
        )
        if read or written:
            parts = {"cache_creation_input_tokens": written}
            usage = whole_usage(fresh + read + written, output, read, row.get("cost"), **parts)
    timeline.set_usage(call, usage)
    if (requests := as_int(tokens.get("numRequests")) or 0) > 1:
        call.call_count = requests


def _set_ending(session: Session, call: Span, row: Object, checks: list[Object]) -> None:
    session.end_reason = "completed"
    if row["success"] is None:
        session.evidence["ungraded"] = "It has no result, which promptfoo doesn't count as a pass."
    unmet = [check for check in checks if check.get("pass") is False]
    if unmet and not session.verdict and all(dig(check, "metadata.graderError") for check in unmet):
        session.evidence["grader_never_ran"] = "A grader failed, and no other assertion did."
    if not _is_error(row):
        return
    if dig(row, "response.output") is not None and not dig(row, "response.error"):
        session.evidence["grader_never_ran"] = "The model replied, and checking it raised an error."
        return
    error = as_text(find(row, "response.error", "error")) or ""
    mark_error(call, error)
    session.end_reason, session.end_detail = "crashed", error_type_of(error)
    session.end_error = call.error_message
    if _PROVIDER_FAILED.search(error[:200]):
        session.end_reason, session.end_detail = "infrastructure", "APIError"


def _session(file: SessionFile, row: Object, task_id: str, line: int) -> Session:
    session = file.session(task_id, line)
    session.task_id, session.model = task_id, _provider(row)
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
    call = timeline.add_reply(_reply(dig(row, "response.output")))
    _set_usage(timeline, call, row)
    call.duration_ms = timeline.agent.duration_ms = as_float(row.get("latencyMs"))

    # promptfoo counts an error against its pass rate.
    session.verdict, session.verdict_basis = row["success"] is True, "harness"
    checks = objects_in(dig(row, "gradingResult.componentResults"))
    _set_ending(session, call, row, checks)
    for name, value in ({"score": row.get("score")} | as_object(row.get("namedScores"))).items():
        session.scores += scores_of(name, value, SOURCE)
    for check in checks:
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
