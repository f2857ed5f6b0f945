"""Detect failed calls, and find their error messages and types."""

import re
from typing import NamedTuple

from ...decode.escape_codes import without_escape_codes
from ...decode.values import as_float, as_int, as_label, as_text
from ...limits import MAX_ERROR_CHARACTERS
from ...rows import Span
from .content import text_of, unescaped
from .fields import Object, as_object, find, first, is_true, unpacked

_ERROR_TYPE = re.compile(
    r"(?:[a-z_]\w*\.)*((?:[A-Z]\w*)?(?:Error|Exception|Timeout)|[A-Z][a-z0-9]+[A-Z]\w*)(?:[:(]|$)"
)
_RAISED = re.compile(r"^([A-Za-z_][\w.]*+)(?::|$)", re.MULTILINE)
_CLASS_REPR = re.compile(r"<class '([\w.<>]+)'>")
# LangGraph's control flow, where only str(exception) was recorded.
_CONTROL_FLOW = {"Command(": "ParentCommand", "(Interrupt(": "GraphInterrupt"}

NON_ZERO_EXIT = "NonZeroExit"
MALFORMED_CALL = "MalformedCall"
# The model did reply, and its harness rejected the form. The second is smolagents'.
MALFORMED_TYPES = (MALFORMED_CALL, "AgentParsingError")
_EXIT_CODE_KEYS = ("exit_code", "exitCode", "returncode", "return_code", "metadata.exit_code")
_OUTCOME_KEYS = (
    *(*_EXIT_CODE_KEYS, "metadata"),
    *("isError", "is_error", "success", "ok", "error", "status"),
)
# Ends of keys that flag a failure. A result with none isn't decoded; a regex would cost more.
_ENDS_OF_FLAGS = ("rror", "success", 'ok"', "ok'", 'ode"', "ode'")
_EXIT_HEADER = re.compile(
    r"(?:<returncode>|exit (?:code|status):? ?|(?:process|command) exited with code )"
    r"(-?\d{1,9})\b",
    re.IGNORECASE,
)
_FLAG_WORDS = ("true", "false", "none", "null", "nil", "n/a", "no error", "")
_SAYS_ERROR = re.compile(
    r"Error\b|<tool_use_error>|Traceback \(most recent call last\)"
    # The replies of OpenAI's Agents SDK for a tool that raised, and of LangChain for no such tool.
    r"|An error occurred while running the tool|\S{1,100} is not a valid tool, try one of"
)
# A file or a log that a tool shows can start like this too, so these signs are weaker.
_SEEMS_ERROR = re.compile(
    r"(?:ERROR(?: \d+(?: \(\w+\))?)?|error)(?::(?![\w.]+:)| - |\Z)|\[ERROR\]"
    r"|(?:[a-z_]\w*+\.)*+(?:[A-Z]\w{0,60})?(?:Error|Exception)(?::\s|\(['\"])"
)
_LOG_LINE = re.compile(r"\n\[?(?:INFO|DEBUG|WARN|WARNING)\b")
_MEASUREMENT = re.compile(r"\w+\s*[:=]\s*[-+±]?\d*\.\d+(?:e-?\d+)?%?(?:[\n,;]|\Z)")
# How Python prints an MCP result that failed.
_MCP_REPR = re.compile(
    r"(?:CallToolResult\(|meta=|content=\[).*\bis_?[eE]rror=True\b[^'\"]*\Z", re.S
)
_RESULT_HOLDERS = ("raw_output", "result", "output", "response", "tool_output")
_MOST_WRAPPERS = 3
_KEPT_AT_END = 500
_ONLY_MENTIONS = re.compile(
    r"Error(?:\s*[:=]\s*(?:0|none|null|nil|false|n/a)[.,;]?(?:\n|\Z|\s+warn)"
    r"|[ -](?:rates?|counts?|handling|bars?|margins?|logs?|codes|messages|analysis|budgets?"
    r"|correcti(?:on|ng)|free|prone|terms?|functions?|reports?|summary|boundar\w+|tracking)\b)",
    re.IGNORECASE,
)


class Failure(NamedTuple):
    message: str
    error_type: str | None = None
    exit_code: int | None = None


def mark_error(
    span: Span, message: str | None, error_type: str | None = None, exit_code: int | None = None
) -> None:
    """Mark a span as failed. Without `error_type`, take the class that starts the message."""
    span.is_error, span.exit_code = True, exit_code
    named = _class_name(error_type) if error_type else None
    # LangSmith gives every error this type, and starts the message with the real one.
    is_vague = named in (None, "Exception")
    span.error_type = (error_type_of(message) or named) if is_vague else named
    span.error_message = error_text(message)


def error_text(message: str | None) -> str | None:
    """Return an error as it is stored: without colours, and without its middle if it is long."""
    text = without_escape_codes(unescaped(message or ""))
    if len(text) > MAX_ERROR_CHARACTERS:
        # A traceback names its exception at the end.
        text = f"{text[: MAX_ERROR_CHARACTERS - _KEPT_AT_END - 3]} … {text[-_KEPT_AT_END:]}"
    return text or None


def error_type_of(message: str | None) -> str | None:
    """Return the exception class that starts a message: `TimeoutError` for `TimeoutError: late`."""
    start = (message or "").lstrip()[:200]
    if _CLASS_REPR.match(start):
        return _class_name(start)
    if found := _ERROR_TYPE.match(start):
        return found[1]
    return next((name for sign, name in _CONTROL_FLOW.items() if start.startswith(sign)), None)


def last_exception(traceback: str | None) -> str | None:
    """Return the class of the exception that ends a Python traceback."""
    found = _RAISED.search((traceback or "").rpartition('\n  File "')[2])
    return _class_name(found[1]) if found else None


def failure_in(reply: Object, content: object, text: str, depth: int = 0) -> Failure | None:
    """Return a tool's failure, if its message or its content is flagged, or its text says so."""
    result = content if isinstance(content, dict) else None
    if result and str(result.get("type")).endswith("_error"):  # Anthropic's server tools
        return Failure(text, as_label(result.get("error_code")))
    stated = first(reply, "error", "is_error", "isError")
    flag = None if stated is None else _flag(unpacked(stated))
    if flag or reply.get("is_error") is True or reply.get("status") in ("error", "failed"):
        exited = failure_of_exit(_exit_code_in(text), text) if flag is True else None
        return exited or _flagged(flag, text)
    if result is None and text.startswith("{") and _may_be_flagged(text):
        result = as_object(unpacked(text))
    if result and (failure := _failure_in_result(result, text) or _wrapped_failure(result, depth)):
        return failure
    if (exit_code := _exit_code_in(text)) is not None:
        return failure_of_exit(exit_code, text)
    if text.startswith("{"):
        return None
    is_cleared = first(reply, "is_error", "isError") is False
    return Failure(text) if _reads_as_error(text, is_cleared) else None


def _may_be_flagged(text: str) -> bool:
    return "ERROR" in text[:40] or any(map(text.__contains__, _ENDS_OF_FLAGS))


def _reads_as_error(text: str, is_cleared: bool) -> bool:
    if _SAYS_ERROR.match(text) or (
        not is_cleared and _SEEMS_ERROR.match(text) and not _LOG_LINE.search(text)
    ):
        return not (_ONLY_MENTIONS.match(text) or _MEASUREMENT.match(text))
    return _MCP_REPR.match(text) is not None


def _wrapped_failure(wrapper: Object, depth: int) -> Failure | None:
    """Return the failure of a result that a framework wrapped, whatever the wrapper says."""
    for key in filter(wrapper.__contains__, _RESULT_HOLDERS):
        if depth >= _MOST_WRAPPERS or not isinstance(inner := wrapper.get(key), dict | str):
            continue
        # Beside other members, these names may be the tool's own data. Only MCP's flag is sure.
        is_wrapper = key == "raw_output" or len(wrapper) == 1
        if is_wrapper or is_true(find(inner, "isError", "raw_output.isError")):
            text = (as_text(inner) or "").strip()
            if failure := failure_in({}, inner, text, depth + 1):
                return failure
    return None


def failure_of_exit(exit_code: object, text: str) -> Failure | None:
    return Failure(text, NON_ZERO_EXIT, code) if (code := as_int(exit_code)) else None


def states_clean_exit(text: str) -> bool:
    """Return whether a tool's result gives the exit code 0, in a header or in a field."""
    if not text.startswith("{"):
        return _exit_code_in(text) == 0
    # These end `exit_code`, `exitCode` and `returncode`, and spare decoding most results.
    if not ('ode": 0' in text or 'ode":0' in text or "ode': 0" in text):
        return False
    return as_int(find(as_object(unpacked(text)), *_EXIT_CODE_KEYS)) == 0


def _exit_code_in(text: str) -> int | None:
    found = _EXIT_HEADER.match(text)
    return int(found[1]) if found else None


def _failure_in_result(result: Object, text: str) -> Failure | None:
    """Return the failure in a tool's own data. `failed` doesn't count: an order can be that."""
    if result.keys().isdisjoint(_OUTCOME_KEYS):
        return None
    if exit_code := as_int(find(result, *_EXIT_CODE_KEYS)):
        return failure_of_exit(exit_code, text)
    flag = first(result, "isError", "is_error")
    if is_true(flag):
        return Failure(text_of(result.get("content")) or text)
    if flag is False or result.get("success") is True or result.get("ok") is True:
        return None
    error = result.get("error")
    # A command that ended well may still have written to its standard error.
    is_data = exit_code == 0 or (isinstance(error, int | float) and error is not True)
    flag = None if is_data else _flag(error)
    says_so = result.get("success") is False or result.get("ok") is False
    return _flagged(flag, text) if flag or says_so or result.get("status") == "error" else None


def _flag(value: object) -> object:
    """Return what an error field holds, or a false value if it only says that there is no error."""
    if (number := as_float(value)) is not None:  # a table's 0 and 1
        return bool(number)
    if isinstance(value, str) and value.strip().lower() in _FLAG_WORDS:
        return is_true(value)
    return value


def _flagged(flag: object, text: str) -> Failure:
    detail = flag if isinstance(flag, str) else as_text(find(flag, "message"))
    return Failure(detail or text, as_label(find(flag, "type")))


def _class_name(written: str) -> str | None:
    found = _CLASS_REPR.match(written)
    return (found[1] if found else written).rpartition(".")[2] or None
