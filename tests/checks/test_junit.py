"""CI systems refuse a whole report for one character that XML doesn't allow."""

from xml.etree import ElementTree

from tracemart.checks.reports import to_junit
from tracemart.checks.rules import Outcome


def parsed(text):
    return ElementTree.fromstring(to_junit([Outcome(text, text, False, text)]).encode())


def test_every_character_gives_valid_xml():
    assert parsed("".join(map(chr, range(0x110000)))).find("*/testcase/failure") is not None


def test_what_xml_forbids_is_spelled_out_and_the_rest_is_kept():
    case = parsed('é😀<&]]>"\x00\ud800\ufffe\uffff').find("*/testcase")
    shown = 'é😀<&]]>"\\x00\\ud800\\ufffe\\uffff'
    assert [case.get("name"), case.get("classname"), case[0].get("message")] == [shown] * 3
