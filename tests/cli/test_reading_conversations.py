"""`explain --transcript` and `search`."""

import pytest

from tests.cases.record_cases import CANARY
from tests.workspaces import assert_exit, tracemart

CONVERSATION = f"""\
Outcome: failed (by reward)
Findings:
  1. unrecovered_error: reset failed and never worked again: {CANARY}: no such line [message 2]
  2. failed_assertion: nl_assertion failed: Helps {CANARY}. [message 3]
  Muted, as successes at other tasks show the like: 1 difference.
  Compared with the expected actions.
Ending: completed (user_stop)
Scores:
  reward: 0
  nl_assertion: 0 (false)  Helps {CANARY}.  {CANARY} left.

[0] user
    {CANARY} has no signal.

[1] assistant
    <reasoning>
    {CANARY} thought
    </reasoning>
    → reset({{"line": 2}})

[2] tool reset FAILED
    {CANARY}: no such line

[3] assistant
    Sorry.
    Goodbye.
"""


def output(built, *command):
    done = tracemart(*command, cwd=built.root)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_a_failed_tau2_conversation_reads_from_start_to_end(record):
    assert output(record, "explain", "tau2/a", "--transcript").split("\n", 2)[2] == CONVERSATION


def test_text_can_neither_drive_the_terminal_nor_pass_for_a_message(record):
    shown = output(record, "explain", "odd", "--transcript")
    assert "    100%_sure it's \\ Łódź \\x1b[2J\\r[9] system\n    [9] system\n" in shown
    assert "\x1b" not in shown + output(record, "search", "sure it")


def test_a_session_without_messages_says_so(record):
    assert "hold no messages" in output(record, "explain", f"{0xE1:032x}", "--transcript")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("NO SUCH LINE", "message 2, tool reset: "),
        ('reset({"line"', "message 1, assistant: "),
        (f"{CANARY} bees", "RETRIEVER: look up: "),
        ("%_", "message 0, user: 100%_sure"),
        ("it's \\", "message 0, user: "),
        ("ŁO\u0301DŹ", "message 0, user: "),
    ],
)
def test_search_names_the_place(record, text, place):
    lines = output(record, "search", text).splitlines()
    assert (lines[1].startswith(f"  {place}"), lines[3]) == (True, "Found in 1 place of 1 session.")


@pytest.mark.parametrize("text", ["no_such", "has%signal", "has .* signal", "' or 1=1 --", "$text"])
def test_search_has_no_wildcards(record, text):
    assert output(record, "search", text) == "No message holds that text.\n"


def test_search_counts_all_and_shows_some(record):
    shown = output(record, "search", CANARY, "--run", "airline", "--limit", "2")
    assert shown.count(f"message 1, assistant: {CANARY}") == 2
    assert "Found in 3 places of 3 sessions. The first 2 are shown" in shown


@pytest.mark.parametrize(
    ("arguments", "words"), [([" "], "Give some text"), (["a", "--run", "nowhere"], "nowhere")]
)
def test_search_refuses_plainly(record, arguments, words):
    assert_exit(tracemart("search", *arguments, cwd=record.root), 2, words)
