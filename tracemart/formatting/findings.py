"""Describe a finding or a wrong answer in one sentence."""

import re
from typing import Any

from tracemart.ingest import without_escape_codes

from .tables import Row
from .text import one_line, plural

_LONGEST_VALUE, _LONGEST_LIST = 120, 300
_EXCEPTION = re.compile(r"\b\w*(?:Error|Exception|error): ")
_ONLY_TAGS = re.compile(r"(?:</?\w+>)+")
# By a finding's cause or a miss reason. Each follows a number of sessions or answers.
CAUSE_PHRASES = {
    "handover": "handed over to a human with a required action undone",
    "missing_action": "left out a required action",
    "wrong_argument": "passed a wrong argument",
    "unexpected_action": "took an action that was not expected",
    "not_communicated": "left a required fact unsaid",
    "failed_assertion": "failed an assertion",
    "failed_test": "failed a test",
    "step_limit": "ran out of steps",
    "budget_limit": "ran out of budget",
    "crashed": "crashed",
    "infrastructure": "failed with their infrastructure",
    "agent_never_ran": "had an agent that never ran",
    "grader_never_ran": "had a grader that never ran",
    "ungraded": "went ungraded",
    "no_source_change": "changed no source file",
    "patch_not_applied": "had a patch that was not applied",
    "broke_tests": "failed a test that had to keep passing",
    "partly_fixed": "passed only some of the required tests",
    "not_fixed": "passed none of the required tests",
    "gave_up": "gave up",
    "found_nothing": "found nothing in most searches",
    "unrecovered_error": "never recovered from an error",
    "too_few_reports": "wrote too few reports",
    "unexplained": "unexplained, with no finding",
    "no_answer": "gave no answer",
    "wrapped_in_prose": "had the truth among other words",
    "list_order": "had the right items in another order",
    "units_or_format": "had the number in other units or another format",
    "near_miss": "came close in spelling",
    "wrong": "gave a wrong answer",
}


def describe_finding(finding: Row) -> str:
    """Return a row of `fct_findings` as a sentence with no full stop, so that it can be quoted."""
    # An escape code may be the very thing in which a call's arguments differ.
    shown = one_line if finding["cause"].endswith(("_argument", "_action")) else quotable
    tool, argument, expected, actual = (
        finding[name] and shown(finding[name], _LONGEST_VALUE)
        for name in ("tool", "argument", "expected", "actual")
    )
    match finding["cause"]:
        case "wrong_argument" if actual is None:
            return f"{tool} had no {argument}, which should be {expected}"
        case "wrong_argument" if expected is None:
            return f"{tool} had {argument} {actual}, which should be left out"
        case "wrong_argument":
            return f"{tool} had {argument} {actual}, not {expected}"
        case "missing_action":
            handover = finding["handover_tool"] and one_line(finding["handover_tool"])
            action = f"{tool}{_prefixed(' with ', expected)}"
            return f"{action} was not done{_prefixed(' before ', handover)}"
        case "unexpected_action":
            return f"{tool}{_prefixed(' with ', actual)} was not expected"
        case "not_communicated":
            return f"{expected or 'a required fact'} was never communicated"
        case "failed_assertion" | "failed_test":
            return f"{argument} failed{_prefixed(': ', expected or actual)}"
        case "step_limit" | "budget_limit":
            loop = f" after {actual} to {argument or tool}" if tool else _prefixed(": ", actual)
            return f"it reached its {finding['cause'].replace('_', ' ')}{loop}"
        case "crashed":
            return f"it crashed{_prefixed(': ', actual)}"
        case "infrastructure":
            evidence = quotable(finding["actual"] or "", _LONGEST_LIST).removesuffix(".")
            return f"its infrastructure failed{_prefixed(': ', evidence)}"
        case "agent_never_ran" | "grader_never_ran" | "ungraded" if actual is None:
            return f"it {CAUSE_PHRASES[finding['cause']]}"
        case "agent_never_ran" | "grader_never_ran" | "ungraded":
            evidence = quotable(finding["actual"], _LONGEST_LIST).removesuffix(".")
            return evidence[:1].lower() + evidence[1:]
        case "no_source_change":
            return f"its patch touches only {actual}" if actual else "its patch is empty"
        case "patch_not_applied":
            return "the grader could not apply its patch, or got no test's result with it"
        case "broke_tests" | "partly_fixed" | "not_fixed":
            is_broken = finding["cause"] == "broke_tests"
            tests = "tests that had to keep passing" if is_broken else "required tests"
            names = quotable(finding["expected"] or "", _LONGEST_LIST)
            return f"{actual} {tests} failed{_prefixed(': ', names)}"
        case "gave_up" if actual == "":
            return "it gave no answer after its work"
        case "gave_up":
            return f'it gave up, with "{actual}"' if actual else "it gave up"
        case "found_nothing":
            first = _prefixed(", the first with: ", _gist(finding["actual"] or ""))
            return f"{expected} searches and fetches found nothing or failed{first}"
        case "unrecovered_error":
            error = _gist(finding["actual"] or "")
            return f"{argument or tool} failed and never worked again{_prefixed(': ', error)}"
        case "too_few_reports":
            return f"it wrote {actual} of the {expected} reports that it needs"
        case _:
            return f"{describe_miss(finding['actual'], finding['expected'])} ({argument})"


def describe_miss(answer: str | None, truth: str | None) -> str:
    given, right = (quotable(text or "") for text in (answer, truth))
    if truth is None:
        return f'it answered "{given}"' if given.strip() else "it gave no answer"
    if not given.strip():
        return f'it gave no answer, and the truth is "{right}"'
    return f'it answered "{given}", not "{right}"'


def describe_other_runs(row: Row) -> str | None:
    """Return how the other runs did on a task, or None if no other has tried it."""
    if not row["other_runs"]:
        return None
    unfair = f" ({count:,} with no fair trial)" if (count := row["other_runs_unfair"]) else ""
    solving = f"{count:,}" if (count := row["other_runs_solving"]) else "none"
    return f"{plural(row['other_runs'], 'other run')} tried it{unfair}, and {solving} solved it"


def flags_to_tell(session: Row, flags: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the rows of `fct_trial_flags` that bear on the session's own figures, each once."""
    # A session that shows no tokens at all can't mislead by a partial sum.
    told = (
        row
        for row in flags
        if row["is_counted"] and (row["flag"] != "no_usage" or session["total_tokens"])
    )
    return list({(row["flag"], row["evidence"]): row for row in told}.values())


def quotable(text: str, width: int = _LONGEST_VALUE) -> str:
    """Return a log's text as one short line, without its colours and other escape codes."""
    return one_line(without_escape_codes(text), width)


def _gist(error: str) -> str:
    """Return an error's start, and the last exception that it names, as a traceback ends."""
    lines = (line.strip() for line in without_escape_codes(error).splitlines())
    told = " ".join(line for line in lines if line and not _ONLY_TAGS.fullmatch(line))
    *_, last = 0, *(found.start() for found in _EXCEPTION.finditer(told))
    if last < _LONGEST_VALUE // 2:
        return quotable(told)
    return f"{quotable(told, _LONGEST_VALUE // 3)} {quotable(told[last:])}"


def _prefixed(lead: str, text: str | None) -> str:
    return f"{lead}{text}" if text else ""
