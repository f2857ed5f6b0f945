"""Drawn trees are loaded on columns, and must give the rows that their spans give one by one."""

from random import Random

import pytest

from tests.workspaces import write
from tracemart.ingest import ReadOptions, Replacement, discover, name_cleaner, read_input, read_job
from tracemart.ingest.loading.raw_tables import Batch

NODES = [
    *("[SPAN] trip", "[AGENT] scout", "[AGENT] pricer", "[Chain] tools", "[LLM] small", "[LLM]"),
    *("[Tool] web_search", "[Tool] python_interpreter", "[Tool] str_replace_editor", "[Tool] fly"),
    *("[Tool] todo_write", "[SPAN] Tool Usage Error", "[Tool] fly [RETRY 2]", "[Tool] é [new]"),
    *("[Chain] Crew_0a1b2c3d-0000-4000-8000-000000000000.kickoff", "[Tool] ❌ web_search"),
    "[Tool] fly [ERROR: TimeoutError: no reply]",
]
# With one of these, a span bears on another, or on its session.
RARE_NODES = [
    "[Tool] fly [ERROR: AgentParsingError: bad]",
    "[LLM] small [ERROR: AgentParsingError: bad]",
    "[LLM] small [ERROR: RateLimitError: 429 Too Many Requests]",
    "[Tool] fly [RETRY 99999999]",
    "[LLM] small (900000000→1, total: 900000001)",
    "[Tool] fly [999999999h]",
]
FIGURES = ["", " [1.5s]", " [0s]", " (10→2, total: 12) [3ms]", " (7→1)"]


def drawn_tree(random):
    lines, column = [], 0
    for _ in range(random.choice([0, 1, 5, 40])):
        is_rare = random.random() < 0.02
        node = (
            random.choice(RARE_NODES) if is_rare else random.choice(NODES) + random.choice(FIGURES)
        )
        lines.append(" " * column + node)
        column = max(0, column + random.choice([-3, -1, 0, 0, 1, 2, 2]))
    return "\n".join(lines)


def sorted_rows(table):
    return sorted(table.to_pylist(), key=repr)


@pytest.mark.parametrize(
    "options",
    [
        ReadOptions(),
        ReadOptions(content=False),
        ReadOptions(name_rules=(Replacement("fly", "google_search"), Replacement("pricer", ""))),
    ],
)
def test_columns_give_the_rows_that_spans_do(tmp_path, options):
    random = Random(1)
    files = {f"m/p/test_results/{n}/execution_path.md": drawn_tree(random) for n in range(400)}
    inputs = discover(write(tmp_path, files), options)
    one_by_one = Batch(name_cleaner(options.name_rules))
    for found in inputs:
        one_by_one.add(found.path, read_input(found, options, None).rows)
    expected, tables = one_by_one.tables(), read_job(inputs, options, None)
    for name in expected.keys() - {"files"}:
        assert sorted_rows(tables[name]) == sorted_rows(expected[name]), name
    assert True in expected["spans"]["is_malformed"].to_pylist()
    assert True in expected["sessions"]["is_research"].to_pylist()
    assert len(expected["evidence"]) > 0
