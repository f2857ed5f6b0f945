"""Binary data becomes a note, and a long text is cut with a mark."""

import base64
import random

import pytest

from tests.ingest.helpers import read_file
from tracemart.ingest.normalising.texts import shortened

BINARY = base64.b64encode(random.Random(1).randbytes(3000)).decode()


@pytest.mark.parametrize("offset", [0, 1, 499, 500, 777])
def test_base64_becomes_a_note_wherever_it_stands(offset):
    before = " " * offset
    assert shortened(f"{before}{BINARY} end") == f"{before}[binary data, 3,000 bytes] end"


def test_a_data_address_names_its_type():
    assert shortened("![](data:image/png;base64,AAAABBBB)") == "![]([image/png, 6 bytes])"


@pytest.mark.parametrize("text", ["ACGT" * 500, "31415" * 500, "ab " * 33_333 + "c"])
def test_other_text_within_the_limit_stays_whole(text):
    assert shortened(text) == text


def test_a_cut_keeps_both_ends_and_counts_what_it_left_out():
    text = "start " + "word " * 50_000 + "end"
    cut = shortened(text)
    start, note, end = cut.split("\n")
    assert (text.startswith(start), text.endswith(end), len(end)) == (True, True, 20_000)
    assert note == f"[… {250_009 - len(start) - 20_000:,} characters cut …]"
    assert 99_900 < len(cut) <= 100_000
    assert shortened(cut) == cut


def test_a_file_s_messages_calls_and_explanations_are_all_shortened(tmp_path):
    call = {"id": "a", "function": {"name": "save", "arguments": f'{{"png": "{BINARY}"}}'}}
    row = {
        "messages": [{"role": "assistant", "content": "word " * 30_000, "tool_calls": [call]}],
        "score": {"value": 1, "reason": BINARY},
    }
    _, [session], _ = read_file(tmp_path, "chat.jsonl", [row])
    assert "characters cut" in session.messages[0].content
    assert session.messages[0].tool_calls == 'save({"png": "[binary data, 3,000 bytes]"})'
    assert session.scores[0].explanation == "[binary data, 3,000 bytes]"
