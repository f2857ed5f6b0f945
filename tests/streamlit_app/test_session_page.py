"""What one session's page says, and `tracemart explain` with it."""

import random
import re
from xml.etree.ElementTree import fromstring

import pytest

from tests.cases.reading_cases import CRASH, HEBREW, KEY
from tests.streamlit_app.screens import Screen, words
from tests.workspaces import tracemart
from tracemart.streamlit_app.markup import collapsible, dotted, marked, tag
from tracemart.streamlit_app.session.differences import argument_diff

FAILED, NEAREST = "run = 'shop/first' and trial = 0", "run = 'shop/second'"
CODING = "task_id = 'clay__kiln-1'"


def id_of(built, condition):
    return built.value(f"select session_id from fct_sessions where {condition}")


def opened(built, condition, **selection):
    return Screen(built.warehouse, "session", id=id_of(built, condition), **selection)


def explained(built, condition, *options):
    return tracemart("explain", id_of(built, condition), built.root, *options).stdout


def verdict(screen):
    return next(box for box in screen.root if "tm-verdict" in box.get("class", ""))


def test_the_page_opens_with_why_it_failed_and_the_task_s_record(reading):
    screen = opened(reading, FAILED)
    box = verdict(screen)
    assert words(box).startswith("✕ Failed: wrong argument book had bags 0, not 3")
    assert "2 other runs tried it, and 2 solved it" in words(box)
    _, every, successes = box.iter("a")
    assert (words(every), screen.follow(every).total("fct_sessions")) == ("4 sessions", 4)
    assert (words(successes), screen.follow(successes).total("fct_sessions")) == ("3", 3)


def test_the_audit_s_evidence_is_in_the_verdict(reading):
    said = words(verdict(opened(reading, "task_id = 'clay__kiln-2'")))
    assert "Audit: agent never ran. The agent's log ends with ValueError before any" in said


def test_a_finding_is_no_reason_for_a_missing_verdict(causes):
    session = causes.value(
        "select min(session_id) from fct_explanations where counted_success is null and findings"
    )
    assert verdict(Screen(causes.warehouse, "session", id=session))[0].text == "No verdict"


def test_explain_shows_each_command_with_its_exit_code(reading):
    lines = re.findall("TOOL: (.*)", explained(reading, CODING))
    assert lines[::2] == ["bash  cat kiln/timer.py  [exit 0]", "bash  grep -n heat a.py  [exit 1]"]
    assert lines[1].startswith("bash  pytest -x  [exit 2, ERROR")


def test_explain_offers_the_nearest_success_of_the_same_task(reading):
    nearest = id_of(reading, NEAREST)
    assert f"nearest success beside this one: --against {nearest}" in explained(reading, FAILED)
    assert "~ TOOL: book\n    bags: 0 in A, 3 in B\n" in explained(
        reading, FAILED, "--against", nearest
    )


def test_a_message_is_not_paired_with_a_call_that_was_made_good(reading):
    screen = opened(reading, FAILED, against=id_of(reading, NEAREST))
    lines = [list(map(words, row)) for row in screen.tables["pair-messages"].iter("tr")]
    [(_, beside)] = (line for line in lines if "book({" in line[0])
    assert '"bags": 3' in beside


def test_names_are_said_to_be_matched_alone_only_where_they_were(reading, findings):
    assert "Only names were matched" in explained(reading, FAILED)
    assert "Only names were matched" not in explained(findings, "project = 'inn'")
    assert "name matched" not in opened(findings, "project = 'inn'").text


@pytest.mark.parametrize(
    "condition", ["task_id = 'crashed'", "task_id = 'unstarted'", "run like 'traced%'"]
)
def test_a_crash_shows_its_error(reading, condition):
    assert f"Ended with: {CRASH}" in words(verdict(opened(reading, condition)))
    assert f"Ending: crashed (KilnError)\n  {CRASH}\n" in explained(reading, condition)


@pytest.mark.parametrize("text", ["京都 🏯", "ærøskøbing", "C:\\\\users\\\\u0041nn"])
def test_escaped_text_is_found(reading, text):
    assert "Found in 1 place of" in tracemart("search", text, reading.root).stdout


def test_a_secret_written_with_escapes_is_masked(reading):
    said = reading.value("select content from fct_messages where tool_name = 'env'")
    assert ("[masked:" in said, KEY[8:] in said) == (True, False)


def test_only_what_an_agent_gave_a_subagent_is_its_prompt(reading):
    prompts = reading.tuples("select content from fct_messages where is_subagent_prompt order by 1")
    assert prompts == [("Count the pots.",), ("Search the valley.",), ("Weigh the clay.",)]
    assert "] subagent prompt (agent scout)" in explained(
        reading, "run like 'traced%'", "--transcript"
    )
    search = {"search": "the valley"}
    assert Screen(reading.warehouse, "search", **search).total("fct_messages") == 1
    assert Screen(reading.warehouse, "search", role="user", **search).total("fct_messages") == 0


def test_one_agent_is_read_alone_and_its_links_keep_it(reading):
    screen = opened(reading, "run like 'traced%'", agent="scout")
    assert screen.column("fct_spans", "#") == ["4", "5", "6"]
    [message] = screen.rows("fct_messages")
    assert screen.choices_in(message["Message"])["agent"] == ["scout"]
    elsewhere = opened(reading, "run like 'traced%'", agent="scout", message="0")
    assert "This agent has no message “0”." in elsewhere.text


def test_only_a_model_call_can_lack_tokens(demo):
    screen = Screen(demo.warehouse, "spans", show="all", run="quiz/traces/kestrel-v1")
    tokens = {(words(r["Span"]).split()[0], bool(words(r["Tokens"]))) for r in screen.rows("spans")}
    assert {kind for kind, is_shown in tokens if is_shown} == {"LLM"}
    assert ("TOOL", False) in tokens


def test_the_spans_page_shows_the_argument_that_a_search_found(reading):
    [span] = Screen(reading.warehouse, "spans", show="all", search="in-the-call").rows("spans")
    assert span["Error or arguments"].find(".//mark").text == "in-the-call"


def test_arguments_are_compared_key_by_key():
    sides = argument_diff(
        '{"to": {"town": "Eskby", "day": 2}, "ids": [1, 2], "n": 3, "late": true}',
        '{"n": "3", "ids": [2, 1.0], "to": {"day": 4, "town": "Eskby"}}',
    )
    left, right = (list(map(words, fromstring(side))) for side in sides)
    assert left[::2] == right[::2] == ["to.town", "to.day", "ids", "n", "late"]
    assert re.findall("<del>(.*?)</del>", sides[0]) == ["2", "true"]
    assert re.findall("<ins>(.*?)</ins>", sides[1]) == ["4", "&quot;", "&quot;"]
    assert right[-1] == "left out"


@pytest.mark.parametrize("seed", range(20))
def test_a_hit_is_marked_wherever_it_stands(seed):
    draw = random.Random(seed)
    before = draw.choice([draw.randrange(90_000), draw.randrange(19_990, 20_005)])
    text = "x" * before + "Cafe\u0301 Noir" + "y" * draw.randrange(30_000)
    shown = collapsible(text, marking="café noir")
    assert "<mark>Café Noir</mark>" in shown
    assert len(shown) < 21_000


def test_text_from_the_right_has_a_direction_of_its_own():
    assert tag("p", HEBREW) == f'<p dir="auto">{HEBREW}</p>'
    assert tag("p", "plain café") == "<p>plain café</p>"
    assert dotted("مرحبا", 3) == '<bdi dir="auto">مرحبا</bdi> · 3'
    assert marked("שלום עולם", "עולם") == '<span dir="auto">שלום <mark>עולם</mark></span>'
