"""What a real server can't be made to do on cue: be down, be full, forget, or be something else."""

import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.cases.secret_cases import KEYS
from tests.phoenix.phoenix_samples import app_trace, first_version, settings
from tests.phoenix.phoenix_server import dead_endpoint, wait_for
from tests.workspaces import tracemart, write
from tracemart import Comparison, PhoenixLogger, TracemartError
from tracemart.phoenix import evaluations, spans
from tracemart.phoenix.connection import Connection, RetryPolicy
from tracemart.phoenix.endpoint import find_endpoint
from tracemart.phoenix.trees import Node, Tree

RIGHT = Comparison("t1", "a", "a", True, 1.0, True, True)


class FakePhoenix:
    """`troubles` are what happens to the next posts of spans."""

    def __init__(self, *troubles):
        self.troubles, self.spans, self.annotations = list(troubles), {}, []
        self.is_down = False

    def __call__(self, method, path, query, body):
        if self.is_down:
            return 502, "Bad gateway"
        if path == "/v1/projects":
            return 200, {"data": [{"name": "default", "id": "P"}]}
        if method == "GET":
            return 200, {"data": [self.spans[id_] for id_ in query["span_id"] if id_ in self.spans]}
        if path == "/v1/span_annotations":
            self.annotations += body["data"]
            return 200, {"data": []}
        sent = {span["context"]["span_id"]: span for span in body["data"]}
        match self.troubles.pop(0) if self.troubles else None:
            case "full":
                return 503, {"detail": "Server is at capacity"}
            case "forgets":
                return 202, {}
            case "overtaken":
                first = next(iter(sent))
                self.spans[first] = sent[first]
                detail = {"duplicate_spans": [{"span_id": first}], "invalid_spans": []}
                return 400, {"detail": json.dumps(detail)}
        if any("poison" in span["name"] for span in sent.values()):
            return 422, {"detail": "Unprocessable"}
        assert not sent.keys() & self.spans.keys()
        self.spans |= sent
        return 202, {}


@contextmanager
def serving(reply):
    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            address = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = parse_qs(address.query)
            status, content = reply(self.command, address.path, query, body and json.loads(body))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(
                (content if isinstance(content, str) else json.dumps(content)).encode()
            )

        do_GET = do_POST = answer

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def store(fake):
    no_waiting = RetryPolicy(retry_delays=(0, 0, 0), storage_timeout=0)
    with serving(fake) as address, Connection(find_endpoint(address), no_waiting) as phoenix:
        return spans.store(phoenix, "P", app_trace("ab" * 16))


def test_a_build_succeeds_and_warns_while_phoenix_is_down(quiz):
    assert "Warning: Evaluations were not all logged. Phoenix at http://127.0.0.1:" in quiz.output
    assert "The next build or push catches up" in quiz.output
    assert "Evaluations logged to Phoenix" not in quiz.output
    assert quiz.value("select count(*) from fct_answers") == 12


@pytest.mark.slow
def test_a_build_pushes_only_where_the_settings_ask_and_the_user_names_the_address(
    tmp_path, monkeypatch
):
    requests = []

    def pushes(*options, endpoint):
        requests.clear()
        done = tracemart("build", write(tmp_path, settings(endpoint=endpoint)), *options)
        assert done.returncode == 0
        return bool(requests), "Nothing was sent" in done.stderr

    with serving(lambda *request: (requests.append(request), (500, ""))[1]) as address:
        write(tmp_path, first_version())
        monkeypatch.setenv("PHOENIX_API_KEY", "hush")
        assert pushes(endpoint=address) == (False, True)
        for command in (["push"], ["pull", "--project", "p"]):
            done = tracemart("phoenix", *command, tmp_path)
            assert (done.returncode, requests, "PHOENIX_ENDPOINT" in done.stderr) == (2, [], True)
        monkeypatch.setenv("PHOENIX_ENDPOINT", address)
        assert pushes("--no-push", endpoint=address) == (False, False)
        assert pushes(endpoint=address) == (True, False)
        assert pushes(endpoint=None) == (False, False)


def test_the_logger_sends_no_secret():
    key = KEYS["openai"]
    with serving(fake := FakePhoenix()) as address, PhoenixLogger(endpoint=address) as logger:
        logger.log(Comparison("t1", key, key, True, 1.0, True, True), question=f"Is {key} valid?")
        assert logger.flush(300)
    sent = json.dumps([fake.spans, fake.annotations])
    assert (key[:30] in sent, "[masked:" in sent) == (False, True)


@pytest.mark.parametrize("command", [["push"], ["pull", "--project", "p"]])
def test_a_dead_server_gives_one_clear_line(quiz, command):
    address = dead_endpoint()
    done = tracemart("phoenix", *command, quiz.root, "--endpoint", address)
    assert done.returncode == 2
    [line] = done.stderr.splitlines()
    assert line.startswith(f"Error: Phoenix at {address} (the endpoint you gave) can't be reached")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--run", "gamma"], "No run is called 'gamma'"),
        (["--model", "gamma"], "Known: alpha, beta, linked."),
        (["--run", "alpha", "--model", "beta"], "No run fits all"),
    ],
)
def test_a_filter_that_fits_nothing_is_an_error(quiz, options, message):
    done = tracemart("phoenix", "push", quiz.root, *options, "--endpoint", dead_endpoint())
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize("troubles", [("full", "full"), ("forgets",), ("overtaken",)])
def test_spans_are_stored_despite_the_queue(troubles):
    fake = FakePhoenix(*troubles)
    assert store(fake) == 2
    assert (len(fake.spans), fake.troubles) == (2, [])


@pytest.mark.parametrize(
    ("trouble", "message"), [("full", "is busy"), ("forgets", "doesn't store")]
)
def test_spans_that_are_never_stored_are_an_error(trouble, message):
    with pytest.raises(TracemartError, match=message):
        store(FakePhoenix(*[trouble] * 20))


@pytest.mark.parametrize("reply", [(200, "<html>"), (200, {"ok": 1}), (404, ""), (302, "")])
def test_another_kind_of_server_is_told_apart(reply):
    with (
        serving(lambda *request: reply) as address,
        Connection(find_endpoint(address)) as phoenix,
        pytest.raises(TracemartError, match="doesn't answer like Phoenix"),
    ):
        list(phoenix.all_rows("projects"))


def test_a_reply_that_repeats_the_key_is_censored(monkeypatch):
    monkeypatch.setenv("PHOENIX_API_KEY", "hush")

    def reply(method, *request):
        return (200, {"data": []}) if method == "GET" else (500, "Bad token hush")

    with pytest.raises(TracemartError, match=r"HTTP 500: Bad token \*\*\*$"):
        store(reply)


def test_a_pull_that_breaks_off_leaves_the_earlier_file(tmp_path):
    def reply(method, path, query, body):
        if path == "/v1/projects":
            return 200, {"data": [{"name": "../p", "id": "P"}]}
        if path.endswith("/traces"):
            return 200, {"data": [{"trace_id": "ab" * 16}]}
        page = {"data": app_trace("ab" * 16), "next_cursor": "more"}
        return (500, "") if "cursor" in query else (200, page)

    earlier = json.dumps(app_trace("cd" * 16)[0])
    write(tmp_path, {"phoenix/%2E.%2Fp/spans.jsonl": earlier})
    with serving(reply) as address:
        done = tracemart("phoenix", "pull", tmp_path, "--project", "../p", "--endpoint", address)
    assert (done.returncode, "HTTP 500" in done.stderr) == (2, True)
    assert [file.read_text() for file in tmp_path.rglob("*") if file.is_file()] == [earlier]


def test_a_pull_stops_at_the_first_page_with_a_span_that_it_has(tmp_path):
    old, new = app_trace("ab" * 16), app_trace("cd" * 16)
    asked = []

    def reply(method, path, query, body):
        if path == "/v1/projects":
            return 200, {"data": [{"name": "p", "id": "P"}]}
        if path.endswith("/traces"):
            return 200, {"data": [{"trace_id": "ab" * 16}, {"trace_id": "cd" * 16}]}
        if not path.endswith("/spans"):
            return 200, {"data": []}
        asked.append((query.get("cursor"), query.get("trace_id")))
        pages = {None: (new, "2"), "2": (old[1:], "3"), "3": ([], None)}
        spans, cursor = pages[query.get("cursor", [None])[0]]
        return 200, {"data": spans, "next_cursor": cursor}

    write(tmp_path, {"phoenix/p/spans.jsonl": old})
    with serving(reply) as address:
        done = tracemart("phoenix", "pull", tmp_path, "--project", "p", "--endpoint", address)
    assert "New spans: 2." in done.stdout
    assert asked == [(None, None), (["2"], None), (["3"], ["cd" * 16])]


def test_the_order_in_which_addresses_are_tried(monkeypatch):
    monkeypatch.setenv("PHOENIX_COLLECTOR_ENDPOINT", "http://127.0.0.1:1/phoenix/v1/traces/")
    monkeypatch.setenv("PHOENIX_ENDPOINT", " ")
    assert find_endpoint().url == "http://127.0.0.1:1/phoenix"
    assert find_endpoint(setting="http://127.0.0.1:1/phoenix/").url == "http://127.0.0.1:1/phoenix"
    monkeypatch.setenv("PHOENIX_ENDPOINT", "http://127.0.0.1:3")
    assert find_endpoint(setting="http://127.0.0.1:2").url == "http://127.0.0.1:3"
    assert find_endpoint("http://127.0.0.1:4").url == "http://127.0.0.1:4"


@pytest.mark.parametrize(
    ("address", "key"),
    [
        ("http://me:hush@127.0.0.1:1", ""),
        ("http://127.0.0.1:1?key=hush", ""),
        ("http://127.0.0.1:hush", ""),
        ("127.0.0.1:1/hush", ""),
        ("http://127.0.0.1:1", "hush\nhush"),
    ],
)
def test_a_bad_address_or_key_is_refused_without_being_repeated(monkeypatch, address, key):
    monkeypatch.setenv("PHOENIX_API_KEY", key)
    with pytest.raises(TracemartError) as raised:
        find_endpoint(address)
    assert "hush" not in str(raised.value)


def test_the_key_is_not_a_setting(tmp_path):
    write(tmp_path, {"tracemart.yml": "phoenix: {api_key: hush}"})
    done = tracemart("phoenix", "push", tmp_path, "--endpoint", dead_endpoint())
    assert "Unknown key 'api_key'" in done.stderr
    assert "hush" not in done.stderr


def test_the_logger_never_raises_while_phoenix_is_away(caplog):
    with PhoenixLogger(endpoint=dead_endpoint(), timeout=0) as phoenix:
        phoenix.log(RIGHT)
        phoenix.log(Comparison(None, "\ud800", error="No truth"))
        wait_for(lambda: "can't be reached" in caplog.text)
        assert not phoenix.flush()
    assert "The evaluations of 2 answers were not logged" in caplog.text


def test_the_logger_catches_up_and_drops_only_what_is_refused(caplog):
    fake = FakePhoenix()
    fake.is_down = True
    with serving(fake) as address, PhoenixLogger(endpoint=address) as phoenix:
        phoenix.log(Comparison("poison", "a"))
        phoenix.log(RIGHT)
        wait_for(lambda: "HTTP 502" in caplog.text)
        fake.is_down = False
        assert not phoenix.flush(300)
    assert [row["metadata"]["task_id"] for row in fake.annotations] == ["t1"] * 4
    assert "An evaluation was dropped" in caplog.text


def test_a_score_that_is_not_a_number_is_sent_as_none():
    answer = RIGHT.as_dict() | {"similarity_score": float("nan")}
    found = evaluations.of_answer(answer)
    assert [evaluation.score for evaluation in found] == [1, None, 1, 1]
    json.dumps([vars(evaluation) for evaluation in found], allow_nan=False)


def test_spans_without_times_are_laid_end_to_end_under_the_same_ids():
    lengths = [Node(name, "TOOL", parent=0, duration_ms=2000) for name in "ab"]
    tree = Tree([Node("root", "CHAIN"), *lengths], "project")
    early, late = (tree.spans(datetime(year, 1, 1, tzinfo=UTC)) for year in (2024, 2025))
    seconds = [(span["start_time"][17:19], span["end_time"][17:19]) for span in early]
    assert seconds == [("00", "04"), ("00", "02"), ("02", "04")]
    assert [span["context"] for span in early] == [span["context"] for span in late]


def test_other_commands_do_not_import_phoenix():
    program = (
        "import sys, tracemart.cli; from tracemart import GroundTruth\n"
        "assert not {'phoenix', 'httpx', 'opentelemetry'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
