"""Against a real Phoenix. They are in one file so that a test run starts one server."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from tests.export.phoenix import phoenix_samples as samples
from tests.export.phoenix.phoenix_server import PYTHON, clean_environment, running_server
from tests.workspaces import Built, build, tracemart, write
from tracemart import GroundTruth, PhoenixLogger
from tracemart.export.phoenix import outbox

SCORES = ("exact_match", "similarity_score", "contains_answer", "gaia_correct")
PATH_SCORES = (
    *("exact_match", "in_order_match", "any_order_match"),
    *("precision", "recall", "f1", "single_tool_use"),
)
DATASET = "metadata (tracemart)"
PATIENCE = 300


@pytest.fixture(scope="module")
def server(tmp_path_factory, no_phoenix_variables):
    if not PYTHON.exists():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("There is no Phoenix server in .venv-phoenix. See docs/phoenix.md.")
    with running_server(tmp_path_factory.mktemp("phoenix")) as server:
        server.store("my-app", samples.app_trace(samples.IN_PHOENIX))
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PHOENIX_API_KEY", server.key)
            yield server


@pytest.fixture(scope="module")
def push(server, tmp_path_factory):
    """A prefix gives a test projects and datasets of its own."""

    def push(built, *options, prefix="", dies_after=None):
        folder = write(tmp_path_factory.mktemp("settings"), samples.settings(prefix=prefix))
        arguments = ["phoenix", "push", folder, "--warehouse-dir", built.root, *options]
        arguments += ["--endpoint", server.endpoint]
        if dies_after:
            script = Path(__file__).with_name("dying_command.py")
            command = [sys.executable, script, *dies_after, *arguments]
            assert subprocess.run(list(map(str, command))).returncode == 137
            return None
        return succeeded(tracemart(*arguments))

    return push


def succeeded(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pull(server, project, folder):
    arguments = ["--project", project, "--endpoint", server.endpoint]
    return succeeded(tracemart("phoenix", "pull", folder, *arguments))


def span_id(span):
    return span["context"]["span_id"]


def answer_scores(annotations):
    """A list, so that a duplicate shows."""
    keys = ("run", "task_id", "trial", "attempt")
    return sorted(
        (*map(row["metadata"].get, keys), row["name"], row["result"]["score"])
        for row in annotations
        if row["name"].removeprefix("uncounted_") in SCORES
    )


def mart_scores(built, condition="true"):
    return sorted(
        (row["run"], row["task_id"], row["trial"], row["attempt"], prefix + name, row[name])
        for row in built.rows(f"from fct_answers where {condition}")
        for prefix in ["" if row["is_counted"] else "uncounted_"]
        for name in SCORES
    )


def experiment_scores(server, dataset):
    return answer_scores(
        annotation | {"result": annotation}
        for experiment in server.experiments(dataset)
        for result in server.results(experiment)
        for annotation in result["annotations"]
    )


def everything(server):
    """With ids and times of change, so that anything sent again shows."""
    experiments = server.experiments(DATASET)
    [dataset] = server.listed("datasets", name=DATASET)
    return {
        "projects": server.projects(),
        "spans": [server.spans(name) for name in ("team/quiz", "my-app")],
        "annotations": [server.annotations(name) for name in ("team/quiz", "my-app")],
        "versions": server.listed(f"datasets/{dataset['id']}/versions"),
        "experiments": experiments,
        "results": list(map(server.results, experiments)),
    }


class TestPush:
    @pytest.fixture(scope="class")
    @classmethod
    def output(cls, server, quiz):
        """The build that follows the one that Phoenix missed."""
        environment = os.environ | {"PHOENIX_ENDPOINT": server.endpoint}
        return succeeded(tracemart("build", quiz.root, env=environment))

    def test_the_next_build_catches_up_and_prints_links(self, server, output):
        assert "Evaluations logged to Phoenix" in output
        project = server.projects()["my-app"]
        link = f"{server.endpoint}/projects/{project}/spans?timeRangeStart=2024-05-01T09:00:00Z"
        assert link in output
        assert output.count("experimentId=") == 3

    def test_evaluations_read_back_equal_to_the_marts(self, server, quiz, output):
        stored = server.annotations("team/quiz") + server.annotations("my-app")
        assert len(stored) == 12 * 4
        assert answer_scores(stored) == mart_scores(quiz)
        assert all(row["result"]["label"] and row["result"]["explanation"] for row in stored)

    def test_an_answer_without_a_trace_gets_a_span(self, server, output):
        [span] = [s for s in server.spans("team/quiz") if s["name"] == "alpha: t2"]
        shown = [span["attributes"][key] for key in ("input.value", "output.value")]
        assert (shown, span["attributes"]["metadata.truth"]) == (["What is t2?", "3.0"], "3")
        rows = {
            r["name"]: r for r in server.annotations("team/quiz") if r["span_id"] == span_id(span)
        }
        assert rows["gaia_correct"]["result"] == {
            "score": 1,
            "label": "correct",
            "explanation": 'By GAIA\'s rule, the answer "3.0" matches the truth "3".',
        }
        assert rows["exact_match"]["result"]["label"] == "mismatch"
        assert rows["exact_match"]["metadata"]["similarity_score"] == pytest.approx(2 / 3)

    def test_an_unscored_answer_has_a_reason_and_no_score(self, server, output):
        rows = [r for r in server.annotations("team/quiz") if r["metadata"]["task_id"] == "t9"]
        reason = "No ground truth was found for this task."
        expected = {"score": None, "label": "unscored", "explanation": reason}
        assert [row["result"] for row in rows] == [expected] * 4

    def test_answers_go_on_their_own_trace_in_whatever_project(self, server, output):
        assert len(server.spans("my-app")) == 2
        places = Counter(row["span_id"] for row in server.annotations("my-app"))
        assert places == {"a1a1a1a1a1a1a1a0": 2 * 4}
        names = [span["name"] for span in server.spans("team/quiz")]
        assert [name for name in names if name.startswith("linked")] == ["linked: t3"]

    def test_each_run_is_an_experiment(self, server, quiz, output):
        experiments = {row["name"]: row for row in server.experiments(DATASET)}
        assert sorted(experiments) == [
            "answers/alpha",
            "answers/beta (2 of 4 tasks)",
            "answers/linked (3 of 4 tasks)",
        ]
        assert experiment_scores(server, DATASET) == mart_scores(quiz, "is_counted")
        beta = experiments["answers/beta (2 of 4 tasks)"]
        assert beta["description"] == "Accuracy 1/3 (33.3%); 12.5% over all 4 tasks"
        assert sorted(
            (row["reference_output"]["answer"], row["repetition_number"], row["output"]["answer"])
            for row in server.results(beta)
        ) == [("3", 1, "4"), ("Paris", 1, "Paris"), ("Paris", 2, "Nice")]

    def test_a_second_push_changes_nothing_even_with_a_filter(self, server, quiz, push, output):
        before = everything(server)
        assert "0 new, 0 updated, 48 unchanged" in push(quiz)
        assert "0 new, 0 updated, 12 unchanged" in push(quiz, "--run", "beta")
        assert everything(server) == before

    def test_filters_choose_runs(self, server, quiz, push):
        push(quiz, "--model", "beta", "--project", "team/quiz", "--no-experiments", prefix="few-")
        stored = answer_scores(server.annotations("few-team/quiz"))
        assert stored == mart_scores(quiz, "model = 'beta'")
        assert not server.listed("datasets", name=f"few-{DATASET}")

    def test_a_pull_leaves_out_the_workspace_s_own_copies(self, server, quiz, output, tmp_path):
        options = [
            "--project",
            "team/quiz",
            "--warehouse-dir",
            quiz.root,
            "--endpoint",
            server.endpoint,
        ]
        assert "Left out 10 traces" in succeeded(tracemart("phoenix", "pull", tmp_path, *options))
        assert not list(tmp_path.rglob("*.jsonl"))

    @pytest.mark.parametrize(
        ("key", "message"),
        [("not-the-key", "refused the key in PHOENIX_API_KEY"), ("", "needs an API key")],
    )
    def test_a_wrong_key_is_named_and_not_shown(self, server, quiz, key, message):
        environment = clean_environment(PHOENIX_API_KEY=key, PHOENIX_ENDPOINT=server.endpoint)
        done = tracemart("phoenix", "push", quiz.root, env=environment)
        assert (done.returncode, done.stdout) == (2, "")
        assert message in done.stderr
        assert "not-the-key" not in done.stderr

    def test_the_key_is_nowhere_on_disk(self, server, quiz, output):
        assert server.key not in output
        files = (path for path in quiz.root.rglob("*") if path.is_file())
        assert not any(server.key.encode() in file.read_bytes() for file in files)


class TestKilledPush:
    @pytest.fixture(scope="class")
    @classmethod
    def trips(cls, server, demo, push):
        """Killed with spans still in Phoenix's queue, then run again."""
        push(demo, "--project", "trip-planner", dies_after=("/spans", 3))
        assert len(server.spans("trip-planner")) < 1000
        push(demo, "--project", "trip-planner")
        return server.spans("trip-planner")

    def test_every_span_arrives_once_in_its_tree(self, demo, trips):
        by_id = {span_id(span): span for span in trips}

        def lineage(span):
            parent = by_id.get(span["parent_id"])
            labels = [span["attributes"].get(f"metadata.{key}") for key in ("run", "session")]
            return (*(lineage(parent) if parent else labels), span["name"])

        stored = Counter(
            (
                lineage(span),
                span["status_code"] == "ERROR",
                span["attributes"].get("llm.token_count.total"),
            )
            for span in trips
        )
        expected, lineages = Counter(), {}
        query = """
            select fct_sessions.run, session, span_id, parent_span_id, name, is_error,
                fct_spans.total_tokens
            from fct_sessions left join fct_spans using (session_id)
            where fct_sessions.project = 'trip-planner' order by position
        """
        for run, session, own, parent, name, is_error, tokens in demo.tuples(query):
            above = lineages.get((run, session, parent), (run, session))
            lineages[run, session, own] = (*above, name or session)
            expected[lineages[run, session, own], bool(is_error), tokens] += 1
        assert stored == expected

    def test_sessions_carry_success_and_trajectory_scores(self, server, demo, trips):
        stored = [
            (row["metadata"]["session_id"], row["name"], row["result"]["score"])
            for row in server.annotations("trip-planner")
        ]
        of_trips = "where project = 'trip-planner'"
        expected = demo.tuples(
            f"select session_id, 'success', is_success from fct_sessions {of_trips}"
        )
        for row in demo.rows(f"from fct_trajectory_scores {of_trips}"):
            expected += [(row["session_id"], f"trajectory_{n}", row[n]) for n in PATH_SCORES]
        assert sorted(stored) == sorted(expected)

    def test_a_pull_of_more_than_a_thousand_spans_is_whole(self, server, trips, tmp_path):
        output = pull(server, "trip-planner", tmp_path)
        lines = (tmp_path / "phoenix/trip-planner/spans.jsonl").read_text().splitlines()
        assert len(trips) > 1000
        assert sorted(span_id(json.loads(line)) for line in lines) == sorted(map(span_id, trips))
        assert f"Saved {len(trips):,} spans of 48 traces" in output

    def test_an_experiment_is_completed_not_repeated(self, server, quiz, push):
        dataset = f"killed-{DATASET}"
        push(quiz, "--run", "alpha", prefix="killed-", dies_after=("/experiment_evaluations", 6))
        [half] = server.experiments(dataset)
        assert half["name"] == "answers/alpha (partly sent)"
        push(quiz, "--run", "alpha", prefix="killed-")
        [whole] = server.experiments(dataset)
        assert (whole["id"], whole["name"]) == (half["id"], "answers/alpha")
        expected = mart_scores(quiz, "is_counted and model = 'alpha'")
        assert experiment_scores(server, dataset) == expected


class TestChangedWorkspace:
    """The second version of the quiz, with traces pulled from the app, pushed by its build."""

    @pytest.fixture(scope="class")
    @classmethod
    def changed(cls, server, quiz, push, tmp_path_factory):
        push(quiz, prefix="v-")
        [noted] = [s for s in server.spans("v-team/quiz") if s["name"] == "beta: t2"]
        note = {"data": {"span_id": span_id(noted), "note": "Off by one"}}
        server.http.post("/v1/span_notes", json=note).raise_for_status()
        [reviewed] = [e for e in server.experiments(f"v-{DATASET}") if "linked" in e["name"]]
        review = {
            "experiment_run_id": server.listed(f"experiments/{reviewed['id']}/runs")[0]["id"],
            "name": "tone",
            "annotator_kind": "HUMAN",
            "result": {"label": "polite"},
        } | dict.fromkeys(("start_time", "end_time"), "2024-05-01T10:00:00Z")
        server.http.post("/v1/experiment_evaluations", json=review).raise_for_status()

        traces = {"c3" * 16: ("t1", "Paris"), "d4" * 16: ("t4", "Bergen")}
        for trace_id, (task, text) in traces.items():
            attributes = {"metadata.task_id": task, "output.value": text}
            server.store("live", samples.app_trace(trace_id, attributes))
        settings = samples.settings(endpoint=server.endpoint, prefix="v-")
        root = tmp_path_factory.mktemp("changed")
        write(root, samples.second_version() | settings)
        pull(server, "live", root)
        return SimpleNamespace(built=build(root), noted=span_id(noted))

    def test_changed_and_removed_answers_follow_the_marts(self, server, changed):
        assert "Evaluations logged to Phoenix" in changed.built.output
        stored = [
            row for name in ("v-team/quiz", "my-app", "live") for row in server.annotations(name)
        ]
        assert answer_scores(stored) == mart_scores(changed.built)
        assert ("answers/beta", "t2", 0, 1, "gaia_correct", 1) in answer_scores(stored)
        assert ("answers/linked", "t1", 1, 1, "gaia_correct", 1) in answer_scores(stored)

    def test_outdated_spans_go_unless_someone_annotated_them(self, server, changed):
        spans = [span for span in server.spans("v-team/quiz") if span["name"].startswith("beta")]
        assert sorted(span["attributes"]["output.value"] for span in spans) == ["3", "4", "Paris"]
        left = [
            r["name"] for r in server.annotations("v-team/quiz") if r["span_id"] == changed.noted
        ]
        assert left == ["note"]

    def test_experiments_are_replaced_and_others_work_is_kept(self, server, changed):
        experiments = {row["name"]: row for row in server.experiments(f"v-{DATASET}")}
        assert sorted(experiments) == [
            "answers/alpha",
            "answers/beta (2 of 4 tasks)",
            "answers/linked (2 of 4 tasks)",
            "answers/linked (3 of 4 tasks) (outdated)",
            "phoenix/live (2 of 4 tasks)",
        ]
        figures = experiments["phoenix/live (2 of 4 tasks)"]["metadata"]
        assert (figures["successes"], figures["sessions"], figures["coverage"]) == (1, 2, 0.5)
        results = server.results(experiments["answers/beta (2 of 4 tasks)"])
        assert sorted(row["output"]["answer"] for row in results) == ["3", "Paris"]

    def test_pulled_traces_are_built_then_annotated_and_not_copied(self, server, changed):
        query = "select session, span_count from fct_sessions where project = 'live' order by 1"
        assert changed.built.tuples(query) == [("c3" * 16, 2), ("d4" * 16, 2)]
        assert len(server.spans("live")) == 4
        assert "v-live" not in server.projects()
        rows = [row for row in server.annotations("live") if row["name"] == "success"]
        verdicts = sorted((row["span_id"], row["result"]["score"]) for row in rows)
        assert verdicts == [("c3c3c3c3c3c3c3c0", 1), ("d4d4d4d4d4d4d4d0", 0)]


class TestPull:
    def test_spans_that_phoenix_has_since_deleted_are_kept(self, server, tmp_path):
        server.store("aging", samples.app_trace("e5" * 16) + samples.app_trace("f6" * 16))
        pull(server, "aging", tmp_path)
        server.http.delete(f"/v1/traces/{'e5' * 16}").raise_for_status()
        assert "Kept 2 spans" in pull(server, "aging", tmp_path)
        assert len((tmp_path / "phoenix/aging/spans.jsonl").read_text().splitlines()) == 4

    def test_an_unknown_project_is_refused_with_the_nearest(self, server, tmp_path):
        options = ["--project", "my-ap", "--endpoint", server.endpoint]
        done = tracemart("phoenix", "pull", tmp_path, *options)
        assert done.returncode == 2
        assert "no project 'my-ap'. The nearest are: my-app" in done.stderr
        assert not list(tmp_path.iterdir())


class TestLogger:
    @pytest.fixture
    def truth(self, quiz):
        return GroundTruth.load(quiz.root / "metadata.jsonl")

    def test_without_a_span_it_makes_one(self, server, truth):
        with PhoenixLogger("logged/new", endpoint=server.endpoint, model="m") as phoenix:
            trace_id = phoenix.log(truth.compare("t2", "3.0"), question="How many?")
            assert phoenix.flush(PATIENCE)
        [span] = server.spans("logged/new")
        assert span["context"]["trace_id"] == trace_id
        assert span["attributes"]["input.value"] == "How many?"
        scores = {row["name"]: row["result"]["score"] for row in server.annotations("logged/new")}
        assert scores == dict(zip(SCORES, [0, pytest.approx(2 / 3), 1, 1], strict=True))

    def test_it_waits_for_the_caller_s_span_and_a_push_adds_no_second(
        self, server, truth, quiz, push, tmp_path
    ):
        provider = TracerProvider(resource=Resource({"openinference.project.name": "agent"}))
        headers = {"Authorization": f"Bearer {server.key}"}
        exporter = OTLPSpanExporter(f"{server.endpoint}/v1/traces", headers=headers)
        provider.add_span_processor(SimpleSpanProcessor(exporter))
        tracer = provider.get_tracer("agent")
        with PhoenixLogger("unused", endpoint=server.endpoint) as phoenix:
            with tracer.start_as_current_span("solve"), tracer.start_as_current_span("judge"):
                trace_id = phoenix.log(truth.compare("t3", "orca"))
                assert not phoenix.flush(0.5)
            assert phoenix.flush(PATIENCE)
        provider.shutdown()

        push(quiz_naming(quiz, trace_id, tmp_path), "--run", "linked", prefix="agent-")
        names = {span_id(span): span["name"] for span in server.spans("agent")}
        rows = server.annotations("agent")
        places = [(names[row["span_id"]], row["metadata"]["run"]) for row in rows]
        assert places == [("judge", "answers/linked")] * 4
        assert not {"unused", "agent-team/quiz"} & server.projects().keys()

    def test_a_span_that_never_reaches_phoenix_is_replaced(self, server, truth, monkeypatch):
        monkeypatch.setattr(outbox, "_EXPORT_SECONDS", 0)
        span = TracerProvider().get_tracer("elsewhere").start_span("solve")
        span.end()
        with PhoenixLogger("stray", endpoint=server.endpoint) as phoenix:
            phoenix.log(truth.compare("t1", "Paris"), span=span)
            assert phoenix.flush(PATIENCE)
        assert len(server.annotations("stray")) == 4

    def test_a_program_that_just_ends_still_delivers(self, server, quiz):
        program = (
            "import sys, tracemart\n"
            "comparison = tracemart.GroundTruth.load(sys.argv[2]).compare('t2', '3')\n"
            "tracemart.PhoenixLogger('ended', endpoint=sys.argv[1], timeout=300).log(comparison)"
        )
        truth_file = quiz.root / "metadata.jsonl"
        subprocess.run([sys.executable, "-c", program, server.endpoint, truth_file], check=True)
        assert [row["result"]["score"] for row in server.annotations("ended")] == [1] * 4


def quiz_naming(quiz, trace_id, folder):
    """The warehouse as if its answers file had named this trace, without another build."""
    copy = Built(folder)
    copy.warehouse.write_bytes(quiz.warehouse.read_bytes())
    with duckdb.connect(copy.warehouse) as connection:
        query = "update fct_answers set trace_id = ? where trace_id = ?"
        connection.execute(query, [trace_id, samples.NOT_IN_PHOENIX])
    return copy
