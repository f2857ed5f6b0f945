"""A pull from a real Phoenix."""

import json

from tests.phoenix import phoenix_samples as samples
from tests.phoenix.phoenix_checks import pull, span_id, succeeded
from tests.workspaces import assert_exit, build, tracemart, write


def saved(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def trace_on(day, trace_id, attributes=None):
    """It starts a second before that day's end, and its child on the next day."""
    root, child = samples.app_trace(trace_id, attributes)
    end = f"2024-05-{day + 1:02}T00:00:05+00:00"
    root |= {"start_time": f"2024-05-{day:02}T23:59:59+00:00", "end_time": end}
    return [root, child | {"start_time": f"2024-05-{day + 1:02}T00:00:01+00:00", "end_time": end}]


def annotate(server, span, label):
    row = {"name": "tone", "annotator_kind": "HUMAN", "result": {"label": label}}
    body = {"data": [row | {"span_id": span_id(span)}]}
    server.http.post("/v1/span_annotations?sync=true", json=body).raise_for_status()


def test_periods_take_whole_traces_and_later_pulls_add_what_is_missing(server, tmp_path):
    first, second, third = (trace_on(day, f"7{day}" * 16) for day in (1, 2, 3))
    # More spans than one page holds, so that the first trace lies beyond that page.
    filler = [
        third[1] | {"context": third[1]["context"] | {"span_id": f"77{number:014x}"}}
        for number in range(500)
    ]
    server.store("periods", [*first, *second, *third, *filler])
    file = tmp_path / "phoenix/periods/spans.jsonl"

    def spans_after(*options):
        pull(server, "periods", tmp_path, *options)
        return sorted(map(span_id, saved(file)))

    assert spans_after("--since", "2024-05-02", "--until", "2024-05-03") == [*map(span_id, second)]
    late = second[1] | {"context": second[1]["context"] | {"span_id": "72" * 8}}
    server.store("periods", [late])
    assert spans_after("--until", "2024-05-02") == sorted(map(span_id, [*first, *second, late]))
    assert spans_after() == sorted(map(span_id, server.spans("periods")))
    stamp = file.stat().st_mtime_ns
    assert "New spans: 0." in pull(server, "periods", tmp_path)
    assert file.stat().st_mtime_ns == stamp
    assert "no spans to save" in pull(server, "periods", tmp_path, "--since", "7d", "--name", "new")
    pull(server, "periods", tmp_path, "--until", "2024-05-02T01:00+01:00", "--name", "old")
    assert len(saved(tmp_path / "phoenix/periods/old/spans.jsonl")) == 2


def test_versions_annotations_and_an_answers_file_s_traces(server, tmp_path):
    traces = {
        "81" * 16: {"metadata.task_id": "t1", "output.value": "Paris", "metadata.version": "1"},
        "82" * 16: {"metadata.task_id": "t1", "output.value": "Lyon", "metadata.version": "2"},
        "83" * 16: {},
    }
    spans = [span for trace in traces.items() for span in samples.app_trace(*trace)]
    server.store("versions", spans)
    for label in ("rude", "polite"):
        annotate(server, spans[0], label)
        assert "with 1 annotation" in pull(server, "versions", tmp_path)
    files = {
        "metadata.jsonl": samples.truth_rows(samples.TRUTHS),
        "mine.jsonl": [samples.answer("t2", "3", trace_id="83" * 16), samples.answer("t3", "orca")],
    }
    built = build(write(tmp_path, files))
    assert built.tuples("select name, label from fct_scores") == [("tone", "polite")]
    runs = "select run, answers, sessions from dim_runs order by run"
    assert built.tuples(runs) == [("mine", 2, 1), ("phoenix/versions", 2, 2)]

    [(warning,)] = built.tuples("select message from ingest_problems where severity != 'info'")
    advised = warning.partition("add the setting ")[2].removesuffix(".")
    built = build(write(tmp_path, {"tracemart.yml": f"{advised}\nphoenix: {{prefix: joined-}}"}))
    assert built.tuples("select run, accuracy from answer_accuracy order by run") == [
        ("mine", 0.5),
        ("phoenix/versions (1)", 1),
        ("phoenix/versions (2)", 0),
    ]
    push = ["phoenix", "push", tmp_path, "--run", "mine", "--endpoint", server.endpoint]
    assert "Experiments: 1 sent" in succeeded(tracemart(*push))
    assert "with 1 annotation" in pull(server, "versions", tmp_path)


def test_a_time_that_can_t_be_read_is_refused(tmp_path):
    done = tracemart("phoenix", "pull", tmp_path, "--project", "p", "--since", "last week")
    assert_exit(done, 2, "--since", "2026-03-01")


def test_spans_that_phoenix_has_since_deleted_are_kept(server, tmp_path):
    server.store("aging", samples.app_trace("e5" * 16) + samples.app_trace("f6" * 16))
    pull(server, "aging", tmp_path)
    server.http.delete(f"/v1/traces/{'e5' * 16}").raise_for_status()
    assert "Kept 2 spans" in pull(server, "aging", tmp_path)
    assert len((tmp_path / "phoenix/aging/spans.jsonl").read_text().splitlines()) == 4


def test_an_unknown_project_is_refused_with_the_nearest(server, tmp_path):
    options = ["--project", "my-ap", "--endpoint", server.endpoint]
    done = tracemart("phoenix", "pull", tmp_path, *options)
    assert done.returncode == 2
    assert "no project 'my-ap'. The nearest are: my-app" in done.stderr
    assert not list(tmp_path.iterdir())
