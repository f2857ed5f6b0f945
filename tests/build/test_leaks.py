"""What a build stores and shows holds no secret, and is no more open than its inputs."""

import json
import os
import shutil
import stat

import duckdb
import pytest

from tests.cases.secret_cases import KEYS, PASSWORD, TOKEN
from tests.cases.worked_cases import answers, span, truth
from tests.cli.invoking import run
from tests.ingest.readers.conversations.conversation_samples import USER, call, reply
from tests.workspaces import ONE_ANSWER, Built, build, write
from tracemart.build.ingestion import find_inputs, ingest
from tracemart.build.permissions import bits_to_withhold
from tracemart.settings.workspace import Workspace

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions")

OPENAI, GITHUB = KEYS["openai"], KEYS["github"]
MESSAGES = [
    USER,
    call(("a", "bash", json.dumps({"command": f"psql postgres://app:{PASSWORD}@db"}))),
    reply("a", f"Error: {OPENAI} was refused"),
]
# Of the run `masked`, these tasks are right by GAIA's rule, and the last two contain the truth.
RIGHT = ["same", "shouted"]
FILES = {
    "metadata.jsonl": truth(same=GITHUB, shouted=PASSWORD, other=GITHUB, url=PASSWORD, key=OPENAI),
    "masked.jsonl": answers(
        same=GITHUB,
        shouted=PASSWORD.upper(),
        other=GITHUB[:-1] + "_",
        url=f"It is in redis://:{PASSWORD}@cache",
        key=f"It is {OPENAI}",
    ),
    "chat.jsonl": [{"success": False, "messages": MESSAGES, "header": f"Bearer {TOKEN}"}],
    "gone/answers.csv": "task_id,model_answer\nsame,a-word-that-was-deleted\n",
    "gone/log.jsonl": [
        {"messages": [USER, {"role": "assistant", "content": "a-word-that-was-deleted"}]}
    ],
    "gone/traces/a.jsonl": [span(1, 1, None, "TOOL", "a", 0, 1, error="a-word-that-was-deleted")],
    "tracemart.yml": "checks: [{run: masked, min_coverage: 1}]",
}


@pytest.fixture(scope="module")
def private(build_once):
    def fill(root):
        (write(root, FILES) / "chat.jsonl").chmod(0o600)

    return build_once("leaks", fill)


def outputs(built):
    found = [*built.root.glob("tracemart[._][dh]*"), *(built.root / ".tracemart").rglob("*")]
    return [path for path in found if path.is_file()]


def holding(files, *words):
    return [file.name for file in files if any(w.encode() in file.read_bytes() for w in words)]


def test_no_output_holds_a_secret_or_is_open_to_others(private, tmp_path):
    write(tmp_path, {"report.md": "An earlier report, which anyone could read."})
    for suffix in ("md", "html"):
        run("report", private.root, "--transcripts", "--out", tmp_path / f"report.{suffix}")
    run("export", private.root, "--out", tmp_path)
    run("check", private.root, "--junit", tmp_path / "junit.xml")
    files = [*outputs(private), *tmp_path.iterdir()]
    assert [file.name for file in files if file.stat().st_mode & 0o044] == []
    shown = private.output + run("why", "chat", private.root) + run("why", "masked", private.root)
    assert "[masked:" in shown
    with private.connect() as connection:
        marts = connection.sql("show tables").fetchall()
        shown += str([connection.table(name).fetchall() for (name,) in marts])
    # A truth that is a bare password looks like any other word, so that one stays.
    secrets = (OPENAI[20:50], GITHUB[4:30], TOKEN, f":{PASSWORD}@")
    assert [secret for secret in secrets if secret in shown] == []
    assert holding(files, *secrets) == []


def test_the_build_says_what_it_masked_and_no_verdict_changes(private):
    assert "Masked 9 secrets in 3 files: masked.jsonl (4), chat.jsonl (3), metadata.jsonl (2)" in (
        private.output
    )
    query = "select task_id from fct_answers where run = 'masked' and {} order by 1"
    assert private.tuples(query.format("gaia_correct")) == [(task,) for task in RIGHT]
    wrapped = [("key",), ("url",)]
    assert private.tuples(query.format("contains_answer and not gaia_correct")) == wrapped
    assert private.tuples(query.format("miss_reason = 'wrapped_in_prose'")) == wrapped


def test_a_deleted_file_s_text_is_gone_and_older_outputs_are_closed_too(private, tmp_path):
    copy = Built(shutil.copytree(private.root, tmp_path / "copy"))
    assert len(holding(outputs(copy), "a-word-that-was-deleted")) == 2
    with duckdb.connect(copy.warehouse) as connection:
        connection.execute("create table mine as select 'my-own-row'")
    for file in outputs(copy):
        file.chmod(0o644)
    shutil.rmtree(copy.root / "gone")
    build(copy.root)
    assert holding(outputs(copy), "a-word-that-was-deleted") == []
    assert [name for name in holding(outputs(copy), "my-own-row") if "kept" in name]
    assert [file.name for file in outputs(copy) if file.stat().st_mode & 0o077] == []


@pytest.mark.parametrize(
    ("name", "mode", "withheld"),
    [
        ("a/run.jsonl", 0o644, 0),
        ("a/run.jsonl", 0o640, stat.S_IRWXO),
        ("a/run.jsonl", 0o400, 0o077),
        ("a", 0o700, 0o077),
        ("a", 0o750, stat.S_IRWXO),
        ("M/P/test_results/s/execution_path.md", 0o600, 0o077),
        ("notes.txt", 0o600, 0),
    ],
)
def test_a_file_or_a_folder_above_it_closes_the_outputs(tmp_path, name, mode, withheld):
    files = ("a/run.jsonl", "M/P/test_results/s/execution_path.md", "notes.txt")
    for path in write(tmp_path, dict.fromkeys(files, "x")).rglob("*"):
        path.chmod(0o755)
    (tmp_path / name).chmod(mode)
    workspace = Workspace.open(tmp_path)
    assert bits_to_withhold(workspace, find_inputs(workspace)) == withheld


def test_without_content_a_final_reply_is_stored_only_while_something_scores_it(tmp_path):
    def traced(number, **attributes):
        return span(number, 1, None, "AGENT", "a", 0, 1, **{"output.value": "said"} | attributes)

    files = {
        "traces/a.jsonl": [traced(1, task_id="7"), traced(2, task_id="other"), traced(3)],
        "chat.jsonl": [
            {
                "task_id": "9",
                "messages": [USER, {"role": "assistant", "content": "FINAL ANSWER: x"}],
            }
        ],
        "tracemart.yml": "content: false",
    }

    def stored_after(files):
        workspace = Workspace.open(write(tmp_path, files))
        ingest(connection, workspace, find_inputs(workspace))
        query = "select task_id from raw.sessions where answer != '[not stored]' order by 1"
        return [task for (task,) in connection.execute(query).fetchall()]

    with duckdb.connect() as connection:
        assert stored_after(files | ONE_ANSWER) == []
        assert stored_after({"metadata.jsonl": truth(**{"7.0": "1", "9": "x"})}) == ["7", "9"]
        assert stored_after({"metadata.jsonl": truth(other="1")}) == ["other"]
        project = "{name: mine, profile: tracemart, vars: {verdict_models: [judge]}}"
        assert stored_after({"dbt_project.yml": project})[:3] == ["7", "9", "other"]
