"""A finding as a sentence, and a session's findings as a list."""

from collections.abc import Iterator

import duckdb

from tracemart.terminal import one_line, plural
from tracemart.warehouse.reader import Row, fetch_rows

_SHOWN = 12
_LONGEST_VALUE = 120


def describe_finding(finding: Row) -> str:
    """`finding` is a row of `fct_findings`. The sentence has no full stop, so it can be quoted."""
    tool, argument, expected, actual = (
        finding[name] and one_line(finding[name], _LONGEST_VALUE)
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
            return f"{tool}{_led(' with ', expected)} was not done{_led(' before ', handover)}"
        case "unexpected_action":
            return f"{tool}{_led(' with ', actual)} was not expected"
        case "not_communicated":
            return f"{expected or 'a required fact'} was never communicated"
        case "failed_assertion" | "failed_test":
            return f"{argument} failed{_led(': ', expected or actual)}"
        case "step_limit" | "budget_limit":
            loop = f" after {actual} to {argument or tool}" if tool else _led(": ", actual)
            return f"it reached its {finding['cause'].replace('_', ' ')}{loop}"
        case "crashed":
            return f"it crashed{_led(': ', actual)}"
        case "infrastructure":
            return f"its infrastructure failed{_led(': ', actual)}"
        case "unrecovered_error":
            return f"{argument or tool} failed and never worked again{_led(': ', actual)}"
        case "too_few_reports":
            return f"it wrote {actual} of the {expected} reports that it needs"
        case _:
            return f"{describe_miss(finding['actual'], finding['expected'])} ({argument})"


def describe_miss(answer: str | None, truth: str | None) -> str:
    given, right = (one_line(text or "", _LONGEST_VALUE) for text in (answer, truth))
    if truth is None:
        return f'it answered "{given}"' if given.strip() else "it gave no answer"
    if not given.strip():
        return f'it gave no answer, and the truth is "{right}"'
    return f'it answered "{given}", not "{right}"'


def list_findings(connection: duckdb.DuckDBPyConnection, session: Row) -> Iterator[str]:
    key = [session["session_id"]]
    [explained] = fetch_rows(connection, "from fct_explanations where session_id = ?", key)
    query = f"from fct_findings where session_id = ? order by rank limit {_SHOWN}"
    findings = fetch_rows(connection, query, key)
    is_unexplained = explained["cause"] == "unexplained"
    yield "Findings:" if findings else f"Findings: none{', so it is unexplained' * is_unexplained}."
    for finding in findings:
        index = finding["message_index"]
        place = "" if index is None else f" [message {index}]"
        yield f"  {finding['rank']}. {finding['cause']}: {describe_finding(finding)}{place}"
    if explained["findings"] > _SHOWN:
        yield f"  … and {explained['findings'] - _SHOWN:,} more in fct_findings"
    if muted := explained["muted_findings"]:
        yield f"  Muted, as successes at other tasks show the like: {plural(muted, 'difference')}."
    if is_unexplained:
        query = f"from muted_findings where session_id = ? order by rank limit {_SHOWN}"
        yield from (f"    {describe_finding(row)}" for row in fetch_rows(connection, query, key))
    if peer := explained["peer_session_id"]:
        yield f"  Compared with the nearest success. To see it beside this one: --against {peer}"
    elif explained["compared_with"]:
        yield "  Compared with the expected actions."
    elif session["has_trace"]:
        yield "  It has no expected actions and no peer: no other such session succeeded."


def _led(lead: str, text: str | None) -> str:
    return f"{lead}{text}" if text else ""
