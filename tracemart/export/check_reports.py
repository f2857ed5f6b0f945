"""The outcomes of `tracemart check`, for CI systems."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from tracemart.checks import Outcome
from tracemart.terminal import one_line

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&$~!#@:]")


def to_markdown(outcomes: Sequence[Outcome]) -> str:
    passed = sum(outcome.passed for outcome in outcomes)
    lines = [
        f"## tracemart: {passed} of {len(outcomes)} checks passed",
        "",
        "| Result | Rule | Run | Detail |",
        "| --- | --- | --- | --- |",
    ]
    for outcome in sorted(outcomes, key=lambda outcome: outcome.passed):
        texts = (outcome.rule, outcome.run or "", outcome.detail)
        cells = (_MARKDOWN_SYNTAX.sub(r"\\\g<0>", one_line(text)) for text in texts)
        lines.append(f"| {'pass' if outcome.passed else '**FAIL**'} | {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def to_junit(outcomes: Sequence[Outcome]) -> str:
    failures = sum(not outcome.passed for outcome in outcomes)
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites, "testsuite", name="tracemart", tests=str(len(outcomes)), failures=str(failures)
    )
    for outcome in outcomes:
        names = {"classname": one_line(outcome.run or "all"), "name": one_line(outcome.rule)}
        case = ElementTree.SubElement(suite, "testcase", names)
        if not outcome.passed:
            ElementTree.SubElement(case, "failure", message=one_line(outcome.detail))
    ElementTree.indent(suites)
    return ElementTree.tostring(suites, encoding="unicode", xml_declaration=False) + "\n"
