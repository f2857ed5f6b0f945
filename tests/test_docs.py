"""The manual's commands, outputs, SQL, Python and settings are all true."""

import re
import runpy
import shlex
from dataclasses import fields
from importlib.metadata import files

import pytest

from tests.ingest.helpers import read_file
from tests.manual import DOCS, PAGES, assert_excerpt, blocks, examples, follow, text
from tests.outside_data import outside
from tests.paths import DEMO, REPOSITORY
from tests.workspaces import assert_exit, build, copy_tree, tracemart, write
from tracemart.cli import main
from tracemart.settings import Settings, load_settings

PAGES_WITH_SETTINGS = ("settings.md", "scores.md", "traces.md", "spark.md")
# The test that runs each page's examples in each language. Files that a page saves are run with it.
TESTED_IN = {
    "test_docs.py": {
        "console": "../README.md audit.md cli.md compare.md failures.md paper.md scores.md",
        "json": "conversations.md",
        "python": "architecture.md python.md",
        "sql": "recipes.md",
        "text": "inputs.md python.md",
        "yaml": f"references.md {' '.join(PAGES_WITH_SETTINGS)}",
    },
    "export/test_scout.py": {"python": "scores.md"},
    "phoenix/phoenix_server.py": {"sh": "../README.md"},
    "phoenix/test_logger.py": {"python": "phoenix.md"},
    "phoenix/test_starting.py": {"console": "gaia.md"},
    "project/test_guide.py": {"console": "dbt.md"},
    "project/test_scorers.py": {"sql": "extending.md", "yaml": "extending.md"},
    "recording/test_example.py": {"console": "gate.md"},
    "spark/test_starting.py": {"sh": "spark.md"},
}
# The README and the audit's guide say where these are published.
PUBLISHED_RUNS = ("20250825_swe-agent-mini_claude-4-sonnet", "20251118_gemini-3-pro-74pct")


def test_every_example_has_a_test():
    shown = {
        (page, example["language"])
        for page in PAGES
        for example in examples(page)
        if not example["file"]
    }
    tested = set()
    for file, languages in TESTED_IN.items():
        source = (REPOSITORY / "tests" / file).read_text("utf-8")
        for language, pages in languages.items():
            tested |= {(page, language) for page in pages.split() if page in source}
    assert shown == tested


@pytest.mark.parametrize("page", ["compare.md", "failures.md", "paper.md"])
def test_a_guide_works_from_an_empty_folder(page, tmp_path):
    follow(page, tmp_path)


@pytest.mark.parametrize("page", ["cli.md", "scores.md"])
def test_a_page_s_commands_work_in_the_demo(page, tmp_path):
    copy_tree(DEMO, tmp_path)
    follow(page, build(tmp_path).root)


@pytest.mark.release
@pytest.mark.parametrize("page", ["../README.md", "audit.md"])
def test_a_page_shows_the_real_output_for_published_runs(page, tmp_path):
    for name in PUBLISHED_RUNS:
        copy_tree(outside(f"published/{name}"), tmp_path / name)
    follow(page, tmp_path)


@pytest.mark.parametrize("shown", [["a 3"], ["b 2", "a 1"], ["a … 3"], ["a 1", "a 1"]])
def test_an_excerpt_that_is_wrong_or_out_of_order_fails(shown):
    assert_excerpt(["a  1", "… 2"], "a 1\nb 2\n")
    with pytest.raises(AssertionError):
        assert_excerpt(shown, "a 1\nb 2\n")


def test_each_command_in_the_prose_exists_with_its_options():
    lines = {line for page in PAGES for line in re.findall("`tracemart ([^`]+)`", text(page))}
    assert len(lines) > len(main.commands)
    for line in lines:
        command, words = main, shlex.split(line.partition(" -- ")[0])
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        known = {name for parameter in command.params for name in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= known, line


def test_each_make_target_exists_and_ci_runs_the_readme_s():
    named = {name for page in PAGES for name in re.findall(r"`make ([\w-]+)", text(page))}
    targets = re.findall(r"^([\w-]+):", (REPOSITORY / "Makefile").read_text(), re.MULTILINE)
    assert {"test", "bench"} <= named <= set(targets)
    script = (REPOSITORY / ".ci" / "run").read_text()
    for line in blocks("../README.md", "sh")[0].splitlines():
        assert re.search(rf"^{line.partition('#')[0].strip()}\s", script, re.MULTILINE)


@pytest.mark.parametrize("query", blocks("recipes.md", "sql"), ids=lambda query: query[7:40])
def test_each_recipe_finds_rows_in_the_demo(demo, query):
    assert demo.tuples(query)


def test_the_python_examples_run_and_the_assertion_fails_as_shown(demo, monkeypatch, capsys):
    monkeypatch.chdir(demo.root)
    scoring, assertion, reading = blocks("python.md", "python")
    exec(scoring + reading, {})
    assert "Exact matches:" in capsys.readouterr().out
    with pytest.raises(AssertionError) as raised:
        exec(assertion, {})
    assert [f"AssertionError: {raised.value}\n"] == blocks("python.md", "text")


@pytest.mark.parametrize(
    "example",
    [block for page in PAGES_WITH_SETTINGS for block in blocks(page, "yaml")],
    ids=lambda block: block[:8],
)
def test_each_example_of_settings_is_valid(tmp_path, example):
    assert load_settings(write(tmp_path, {"tracemart.yml": example})) != Settings()


def test_the_examples_of_a_reference_make_a_valid_one(tmp_path):
    file, step, layers = blocks("references.md", "yaml")
    write(tmp_path, {"reference.yaml": f"{file}{layers}reference_trajectory_b:\n{step}"})
    assert_exit(tracemart("reference", "check", "reference.yaml", cwd=tmp_path), 0, "is valid")


def test_the_example_conversation_is_read(tmp_path):
    _, [session], _ = read_file(tmp_path, "a.json", blocks("conversations.md", "json")[0])
    assert (session.task_id, session.spans[-1].name) == ("7", "find")
    assert session.spans[-1].is_error


def test_the_example_span_tree_is_read(tmp_path):
    [tree] = blocks("inputs.md", "text")
    built = build(write(tmp_path, {"M/P/test_results/s/execution_path.md": tree}))
    query = "select count(*), sum(is_error::int), sum(is_retry::int) from fct_spans"
    assert built.tuples(query) == [(5, 1, 1)]


def test_the_example_reader_reads(tmp_path, install_reader):
    install_reader(blocks("architecture.md", "python")[0])
    format, [session], _ = read_file(tmp_path, "a.jsonl", [{"id": 1, "tool_log": ["a", "b"]}])
    assert (format, [span.name for span in session.spans]) == ("tool log", ["a", "b"])


def test_every_setting_and_command_is_described():
    assert [
        item.name for item in fields(Settings) if f"`{item.name}`" not in text("settings.md")
    ] == []
    assert [name for name in main.commands if f"`tracemart {name}" not in text("cli.md")] == []


def test_the_marts_page_is_current():
    assert runpy.run_path(str(DOCS / "write_marts_page.py"))["marts_page"]() == text("marts.md")


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text(page)):
        file = (DOCS / page).parent / target if target else DOCS / page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def quoted_messages(heading):
    table = text("troubleshooting.md").partition(f"| {heading} |")[2].partition("\n\n")[0]
    messages = re.findall(r"^\| `(.*?)`", table, re.MULTILINE)
    assert messages
    return messages


def test_troubleshooting_quotes_our_real_messages():
    patterns = ("tracemart/**/*.py", "ingest/**/*.py", "dbt_project/**/*.sql", "models/**/*.sql")
    ours = [file for pattern in patterns for file in REPOSITORY.glob(pattern)]
    source = "".join(file.read_text("utf-8") for file in ours)
    assert [message for message in quoted_messages("tracemart says") if message not in source] == []


def test_troubleshooting_quotes_dbt_s_real_messages():
    theirs = [file for name in ("dbt-core", "dbt-duckdb") for file in files(name)]
    source = "".join(file.read_text("utf-8") for file in theirs if file.suffix == ".py")
    assert [message for message in quoted_messages("dbt says") if message not in source] == []
