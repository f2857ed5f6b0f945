"""Messages, scores, attributes and endings, as the warehouse holds them."""

import pytest

from tests.cases.record_cases import CANARY, SCORED, split_traces
from tests.comparing import differences, mart_names
from tests.workspaces import build, copy_tree, tracemart, write

TEXT_COLUMNS = {
    "fct_messages": {"content", "tool_calls"},
    "fct_spans": {"input", "output", "error_message", "annotations"},
    "fct_scores": {"explanation", "criterion"},
    "fct_findings": {"expected", "actual"},
    "fct_explanations": {"end_error"},
    "dim_tasks": {"question"},
    "scoring_inputs": {"question"},
}


def of_session(built, columns, mart, session, order):
    query = f"""
        select {columns} from {mart}
        where session_id in (select session_id from fct_sessions where session = ?) order by {order}
    """
    return built.tuples(query, session)


def test_a_failed_tau2_conversation_reads_from_start_to_end(record):
    query = """
        select message_index, role, kind, is_error, messages.agent, content, tool_calls
        from fct_messages as messages left join fct_spans using (session_id, span_id)
        where session_id = (select session_id from fct_sessions where session = 'task-a-trial-0')
        order by message_index, part
    """
    thought = f"<reasoning>\n{CANARY} thought\n</reasoning>"
    assert record.tuples(query) == [
        (0, "user", None, None, "assistant", f"{CANARY} has no signal.", None),
        (1, "assistant", "LLM", False, "assistant", thought, 'reset({"line": 2})'),
        (2, "tool", "TOOL", True, "assistant", f"{CANARY}: no such line", None),
        (3, "assistant", "LLM", False, "assistant", "Sorry.\nGoodbye.", None),
    ]


def test_traces_that_are_split_over_files_give_their_conversations(record):
    columns = "message_index, role, span_id, coalesce(content, tool_calls)"
    for trace_id, outline in split_traces()[1].items():
        assert of_session(record, columns, "fct_messages", trace_id, "message_index") == [
            (index, role, number and f"{number:016x}", text)
            for index, (role, number, text) in enumerate(outline)
        ]


def test_overlapping_exports_count_each_score_once_and_the_latest_holds(record):
    columns, span = "name, value, label, source, span_id", f"{102:016x}"
    assert of_session(record, columns, "fct_scores", SCORED, "name") == [
        ("fit", 4, None, "OpenTelemetry", span),
        ("note", None, None, "Langfuse", None),
        ("stars", 5, None, "Langfuse", None),
        ("tone", None, "warm", "Phoenix", span),
    ]


def test_an_answer_has_its_scores_its_own_attributes_and_its_task_s(record):
    where = "where run = 'rows/run' order by name"
    scores = record.tuples(f"select task_id, session_id, name, value from fct_scores {where}")
    assert scores == [("r1", None, "judge", 0.5)]
    attributes = record.tuples(f"select name, value from fct_attributes {where}")
    assert attributes == [("language", "fr"), ("topic", "sums")]


@pytest.mark.parametrize(
    ("session", "attribute"),
    [("task-a-trial-0", ("user_model", "caller")), (SCORED, ("tier", "gold"))],
)
def test_a_session_has_its_attributes(record, session, attribute):
    assert of_session(record, "name, value", "fct_attributes", session, "name") == [attribute]


@pytest.mark.parametrize(
    ("run", "endings"),
    [
        ("tau2", ["completed", "step_limit", "budget_limit", "crashed", "infrastructure", None]),
        ("inspect", ["completed", "step_limit", "budget_limit", "crashed"]),
        ("airline", ["completed", "step_limit", "crashed"]),
        ("ended", ["step_limit", "budget_limit", "crashed"]),
        ("scored", ["completed"]),
        ("chat", [None]),
    ],
)
def test_how_sessions_ended(record, run, endings):
    query = "select list(end_reason order by session) from fct_sessions where run = ?"
    assert record.value(query, run) == endings


def test_cached_and_reasoning_tokens_are_parts_of_the_totals_and_unknown_is_not_zero(record):
    columns = "input_tokens, cached_input_tokens, output_tokens, reasoning_tokens"
    assert of_session(record, columns, "fct_sessions", "task-a-trial-0", 1) == [(200, 120, 40, 10)]
    assert of_session(record, columns, "fct_sessions", "odd", 1) == [(None, None, None, None)]


def files_with_canary(built):
    outputs = [*built.root.glob("tracemart*"), *(built.root / ".tracemart").rglob("*")]
    return {
        file.relative_to(built.root).as_posix()
        for file in outputs
        if file.is_file() and CANARY.encode() in file.read_bytes()
    }


def tables_with_canary(built):
    """DuckDB compresses text, so its absence from a file's bytes doesn't prove enough."""
    query = "select count(*) from {} as whole where contains(whole::text, ?)"
    with built.connect():
        tables = built.tuples("select schema_name || '.' || table_name from duckdb_tables()")
        return {name for (name,) in tables if built.value(query.format(name), CANARY)}


@pytest.fixture(scope="module")
def silent(record, tmp_path_factory):
    """Built with its text first, and then without."""
    root = tmp_path_factory.mktemp("silent")
    copy_tree(record.root, root)
    assert files_with_canary(build(root)) == {"tracemart.duckdb", ".tracemart/tracemart.duckdb"}
    return build(write(root, {"tracemart.yml": "content: false"}))


def test_without_content_no_text_is_stored_anywhere(record, silent):
    assert tables_with_canary(record) == {f"main.{mart}" for mart in TEXT_COLUMNS}
    assert tables_with_canary(silent) == tables_with_canary(silent.working) == set()
    assert files_with_canary(silent) == set()


def test_without_content_everything_else_is_the_same(record, silent):
    with silent.connect():
        for mart in set(mart_names(record)) - {"run_history"}:
            left_out = TEXT_COLUMNS.get(mart, ())
            assert differences(silent, record, mart, left_out=left_out) == [], mart


@pytest.mark.parametrize("command", [["search", "signal"], ["explain", "odd", "--transcript"]])
def test_without_content_the_commands_say_so(silent, command):
    done = tracemart(*command, silent.root)
    assert (done.returncode, "content: false" in done.stdout) == (0, True)
