"""Describe a finding or a wrong answer in one sentence."""

from collections.abc import Mapping
from typing import Any

from .text import one_line

_LONGEST_VALUE = 120


def describe_finding(finding: Mapping[str, Any]) -> str:
    """Return a row of `fct_findings` as a sentence with no full stop, so that it can be quoted."""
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
            return f"its infrastructure failed{_prefixed(': ', actual)}"
        case "unrecovered_error":
            return f"{argument or tool} failed and never worked again{_prefixed(': ', actual)}"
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


def _prefixed(lead: str, text: str | None) -> str:
    return f"{lead}{text}" if text else ""
