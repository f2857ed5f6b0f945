"""A user's regular expression means what it does in Python, and can't hang a run."""

import json
import re
import signal

import pytest

from tests.workspaces import assert_exit, build, dbt, tracemart, write
from tracemart import TracemartError
from tracemart.ingest import user_pattern
from tracemart.scoring.answers import normalize_text
from tracemart.settings import load_settings

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a POSIX timer")

# Each of these waits for the whole time limit.
RELEASE = pytest.mark.release
SLOW, TEXT = "(a+)+$", "a" * 60 + "!"
TREE = "m/p/test_results/s/execution_path.md"
REPLACING = {"answers": {"replacements": [{"pattern": SLOW}]}}


def answers(text):
    return [{"task_id": "t", "model_answer": text, "ground_truth": "b"}]


def assert_stopped(done, code, setting):
    assert_exit(done, code, f"'{SLOW}' in the setting {setting} takes", "Rewrite it")
    assert "Python exception" not in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setting", "settings"),
    [
        ("name_rules", {"name_rules": [{"pattern": SLOW}]}),
        pytest.param("markers.retry", {"markers": {"retry": [SLOW]}}, marks=RELEASE),
        pytest.param("traces.trial.path", {"traces": {"trial": {"path": SLOW}}}, marks=RELEASE),
    ],
)
def test_reading_stops_at_a_slow_pattern(tmp_path, setting, settings):
    chat = [{"messages": [{"role": role, "content": "hi"} for role in ("user", "assistant")]}]
    files = {TREE: f"[Tool] {TEXT}", f"{TEXT}.jsonl": chat, "tracemart.yml": settings}
    assert_stopped(tracemart("build", write(tmp_path, files)), 2, setting)


@pytest.mark.release
def test_so_do_the_workers(tmp_path):
    large = {f"{n}/{TREE}": f"[Tool] {TEXT if n == 0 else n}" + " \n" * 2**18 for n in range(16)}
    write(tmp_path, large | {"tracemart.yml": {"markers": {"error": [SLOW]}}})
    assert_stopped(tracemart("build", tmp_path), 2, "markers.error")


@pytest.mark.release
def test_replacements_apply_in_a_build_and_a_slow_one_stops_it(tmp_path):
    built = build(write(tmp_path, {"run.jsonl": answers("Baaa"), "tracemart.yml": REPLACING}))
    assert built.value("select exact_match from fct_answers")
    before = built.warehouse.read_bytes()
    write(tmp_path, {"run.jsonl": answers(TEXT)})
    assert_stopped(tracemart("build", tmp_path), 1, "answers.replacements")
    assert_stopped(dbt(tmp_path, "build"), 1, "answers.replacements")
    assert_stopped(tracemart("score", tmp_path / "run.jsonl"), 2, "answers.replacements")
    assert built.warehouse.read_bytes() == before


@pytest.mark.release
def test_a_pattern_that_is_slow_on_every_text_is_stopped_too():
    pattern = user_pattern(SLOW, "name_rules")
    with pytest.raises(TracemartError, match="takes too long"):
        for _ in range(10**4):
            pattern.search("a" * 22 + "!")
    assert pattern.search("baa")[0] == "aa"


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        pytest.param("(?:|){60}(?!)", "takes too long", marks=RELEASE),
        ("a{99999999999999999999}", "Not a valid"),
        ("(" * 2000 + ")" * 2000, "Not a valid"),
    ],
    ids=["slow on no text", "huge count", "deep"],
)
def test_checking_the_settings_can_neither_hang_nor_crash(tmp_path, pattern, message):
    write(tmp_path, {"tracemart.yml": json.dumps({"name_rules": [{"pattern": pattern}]})})
    with pytest.raises(TracemartError, match=message):
        load_settings(tmp_path)


@pytest.mark.parametrize("pattern", [r"\w+", r"\s", "a{e}", "{id}"])
def test_patterns_that_other_engines_read_differently_keep_their_meaning(pattern):
    text = "हिन्दी x² \x1c a{e} {id}"
    assert normalize_text(text, [(pattern, "_")]) == " ".join(re.sub(pattern, "_", text).split())
