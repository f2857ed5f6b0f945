"""Keys and passwords are masked in whatever text and format they stand, and nothing else is."""

import json
import random

import duckdb
import pyarrow as pa
import pytest

from tests.cases.secret_cases import IN_CONTEXT, KEYS, PEM_LINES, PRIVATE_KEY, random_text
from tests.cases.worked_cases import span
from tests.ingest.readers.conversations.conversation_samples import call, reply
from tests.outside_data import ROOT
from tests.workspaces import write
from tracemart.ingest import ReadOptions, discover, load, mask_texts, read_job
from tracemart.ingest.loading.batch_sizes import BatchSizes
from tracemart.ingest.masking.tables import mask_tables

KEY = bytes(32)
SECRET = KEYS["github"]
SAID = f"GITHUB_TOKEN={SECRET}"
MESSAGES = [
    {"role": "user", "content": SAID},
    call(("a", "bash", json.dumps({"command": f"echo {SECRET}"}))),
    reply("a", f"Error: {SECRET} is refused"),
]
FILES = {
    "answers.csv": f"task_id,question,model_answer,note\na,{SAID},{SECRET},{SECRET}\n",
    "metadata.jsonl": [{"task_id": "a", "Question": SAID, "Final answer": SECRET}],
    "broken.jsonl": [{"task_id": "a", "model_answer": "1", "trial": SECRET}],
    "chat.jsonl": [{"messages": MESSAGES, "metadata": {"env": SAID}}] * 40,
    "tau.json": [{"task_id": 1, "trial": 0, "reward": 0, "traj": MESSAGES}],
    "inspect.json": {
        "eval": {"task": "quiz", "model": "m", "created": "2026-01-01"},
        "samples": [{"id": 1, "scores": {"m": {"value": "C", "explanation": SAID}}}],
    },
    "traces/a.jsonl": [span(1, 1, None, "TOOL", f"run {SECRET}", 0, 1, error=SAID)],
    "M/P/test_results/s/execution_path.md": f"[Tool] login ❌ [ERROR: {SAID}]",
}


def masked(text):
    [result] = mask_texts([text], KEY)
    return result


def as_logs_hold(text):
    """As it is, inside JSON once and twice, and after a terminal's colour."""
    return [text, json.dumps(f"a\n{text}\nb"), json.dumps(json.dumps([text])), f"\x1b[31m{text}"]


@pytest.mark.parametrize("name", KEYS)
def test_a_key_gets_one_mask_wherever_it_stands(name):
    key = KEYS[name]
    mask = masked(key)
    assert mask.startswith("[masked:")
    for text in (key, f"the key is {key}.", f"KEY={key}\nPATH=/bin", f"Bearer {key}", f"é{key}"):
        for written in as_logs_hold(text):
            assert masked(written) == written.replace(key, mask)


@pytest.mark.parametrize(("text", "secret"), IN_CONTEXT)
def test_a_secret_is_known_by_its_context_which_stays(text, secret):
    for written in as_logs_hold(text):
        before, _, after = written.partition(secret)
        result = masked(written)
        assert secret not in result
        assert result.startswith(f"{before}[masked:")
        assert result.endswith(after.lstrip("="))


@pytest.mark.parametrize(
    "text",
    [
        *as_logs_hold(PRIVATE_KEY),
        PRIVATE_KEY[:150],
        PRIVATE_KEY[50:],
        "\n".join(f"+{line}" for line in PRIVATE_KEY.splitlines()),
        "\n".join(f"{n:6}\t{line}" for n, line in enumerate(PRIVATE_KEY.splitlines(), 1)),
    ],
    ids=range(8),
)
def test_a_private_key_whole_cut_or_in_a_listing(text):
    assert [line for line in PEM_LINES if line[24:48] in masked(text)] == []


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "c61d22de-5f6c-4958-a7f6-5e9707bd3466 call_7Hq2LmN0pQrStUvWxYz12345",
        "/usr/lib/python3/site-packages/sk-learn/task-management-system-2024.py",
        "https://example.com:8080/users/@name ssh://git@example.com/a.git",
        "postgres://user:${DB_PASSWORD}@db Authorization: Bearer <token>",
        "password = request.POST['password']; token = self.next_token_from_stream()",
        "PWD=/home/agent OLDPWD=/tmp max_tokens=4096 next_page_token=abcdef0123456789abcd",
        "Bearer authentication is described below. Enter your password: it is required.",
        "-----BEGIN PUBLIC KEY-----\n" + PEM_LINES[0],
    ],
)
def test_hashes_ids_paths_and_code_are_left_alone(text):
    assert masked(text) == text


def test_masking_keeps_equal_and_unequal_apart_and_needs_the_users_key():
    keys = [f"ghp_{random_text(36)}" for _ in range(300)]
    texts = random.Random(1).choices(keys, k=900)
    results = mask_texts(texts, KEY)
    assert len(set(zip(texts, results, strict=True))) == len(set(texts)) == len(set(results))
    assert mask_texts(results, KEY) == results
    assert set(mask_texts(texts, b"another user's")).isdisjoint(results)


def stored(folder, options, **batch_sizes):
    with duckdb.connect() as connection:
        inputs, fixed = discover(folder, options), {"reader_version": "1", "on_progress": max}
        fixed |= {
            "reference_format": None,
            "mask_key": KEY,
            "batch_sizes": BatchSizes(**batch_sizes),
        }
        load(connection, inputs, options, **fixed)
        return {
            name: connection.execute(f"from raw.{name}").fetchall()
            for name in read_job([], options, None)
        }


def test_no_raw_table_holds_it_whatever_the_format_unless_the_setting_keeps_it(tmp_path):
    write(tmp_path, FILES)
    kept = stored(tmp_path, ReadOptions(mask_secrets=False))
    holding = {row[0] for rows in kept.values() for row in rows if SECRET in str(row)}
    assert (len(holding), kept.pop("masks")) == (len(FILES), [])
    for batch_sizes in ({}, {"chunk_bytes": 1000}):
        tables = stored(tmp_path, ReadOptions(), **batch_sizes)
        assert SECRET[:20] not in str(tables)
        assert set(tables.pop("masks")) == {(path, masked(SECRET)) for path in holding}
        assert list(map(len, tables.values())) == list(map(len, kept.values()))


def test_the_size_of_the_searched_batches_changes_nothing(tmp_path, monkeypatch):
    inputs = discover(write(tmp_path, FILES), ReadOptions())
    parts = [read_job([found], ReadOptions(), None) for found in inputs]
    tables = {name: pa.concat_tables(part[name] for part in parts) for name in parts[0]}
    at_once = mask_tables(tables, KEY)
    monkeypatch.setattr("tracemart.ingest.masking.tables._BYTES", 1)
    assert mask_tables(tables, KEY) == at_once != tables


@pytest.mark.skipif(not (ROOT / "data").exists(), reason="needs the public data")
def test_nothing_is_masked_in_published_logs():
    tables = read_job(discover(ROOT / "data", ReadOptions()), ReadOptions(), None)
    assert len(tables["messages"]) > 10_000
    assert mask_tables(tables, KEY) == tables
