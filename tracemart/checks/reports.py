"""Write the outcomes of `tracemart check` as Markdown or as JUnit XML."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from tracemart.formatting import one_line
from tracemart.formatting.markup import markdown_table, markdown_text

from .rules import OUTCOME_HEADER, Outcome, failures_first

# All that the Char rule of XML 1.0 leaves out. ElementTree would write these as they are.
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def to_markdown(outcomes: Sequence[Outcome], notes: Sequence[str]) -> str:
    passed = sum(outcome.passed for outcome in outcomes)
    rows, failed = failures_first(outcomes)
    title = f"## tracemart: {passed} of {len(outcomes)} checks passed"
    parts = [title, markdown_table(OUTCOME_HEADER, rows, failed), *map(markdown_text, notes)]
    return "\n\n".join(parts) + "\n"


def to_junit(outcomes: Sequence[Outcome], notes: Sequence[str] = ()) -> str:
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
    if notes:
        ElementTree.SubElement(suite, "system-out").text = "\n".join(map(one_line, notes))
    ElementTree.indent(suites)
    text = ElementTree.tostring(suites, encoding="unicode", xml_declaration=False)
    return _NOT_XML.sub(lambda found: ascii(found[0])[1:-1], text) + "\n"
