"""The real command, in real Chromium."""

import csv
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.streamlit_app.screens import HOSTILE, HOSTILE_MODEL, PAGES
from tests.workspaces import build, copy_tree, write

PATIENCE_MS = 90_000
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if "CI" in os.environ else pytest.skip)("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.set_default_timeout(PATIENCE_MS)
        yield page
        browser.close()


@contextmanager
def dashboard(root):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = ["dashboard", str(root), "--port", str(port), "--no-browser"]
    with subprocess.Popen([sys.executable, "-m", "tracemart", *arguments]) as server:
        try:
            while not is_listening(port):
                assert server.poll() is None, "the dashboard stopped"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def download(page, name):
    with page.expect_download() as started:
        page.locator(f".st-key-download_{name} button").click()
    with Path(started.value.path()).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_from_the_overview_to_a_failing_span_and_through_a_rebuild(page, demo, tmp_path):
    copy_tree(demo.root, tmp_path)
    shutil.copy(demo.warehouse, tmp_path)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with dashboard(tmp_path) as address:
        page.goto(address)
        run = page.locator("#table-success_rates tr", has_text="trips/kestrel-v1/trip-planner")
        run.get_by_role("link", name="5", exact=True).click()
        sessions = page.locator("#table-fct_sessions tbody tr")
        expect(sessions).to_have_count(5)
        sessions.first.get_by_role("link").click()
        failure = page.locator("#table-fct_spans tr", has_text="BookingError").first
        expect(failure).to_contain_text("✕ error")
        failure.locator("summary").first.click()
        expect(failure.get_by_text("booker", exact=True)).to_be_visible()
        expect(page.locator("#table-fct_alignments")).to_contain_text("− missing")

        page.get_by_role("link", name="Answers").click()
        runs = page.locator("#table-answer_accuracy tbody tr")
        expect(runs).to_have_count(4)
        assert len(download(page, "fct_answers")) == 45 + 45 + 24 + 135

        write(tmp_path, {"quiz/answers/newcomer.jsonl": [{"task_id": "quiz-001", "answer": "no"}]})
        build(tmp_path)
        page.get_by_role("radio", name="Wrong").click()
        expect(runs).to_have_count(5)
        expect(runs.last).to_contain_text("newcomer")
        expect(page).to_have_url(re.compile("show=wrong"))
        page.reload()
        expect(page.get_by_role("radio", name="Wrong")).to_be_checked()
        page.go_back()
        expect(page.get_by_role("radio", name="All")).to_be_checked()
    assert [url for url in requests if not url.startswith((address, "blob:", "data:"))] == []


def test_hostile_text_is_shown_and_not_obeyed(page, hostile):
    session = hostile.value(
        "select min(session_id) from fct_spans where contains(error_message, '<script>')"
    )
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with dashboard(hostile.root) as address:
        for path in ["", *PAGES[1:], f"session?id={session}"]:
            page.goto(f"{address}/{path}")
            expect(page.locator(".tm-footer")).to_be_visible()
            main = page.get_by_test_id("stMain")
            expect(main).to_contain_text(HOSTILE_MODEL if path in ("", "session") else HOSTILE)
            if path == "trajectories":
                graph = page.locator(".stGraphVizChart svg")
                expect(graph).to_contain_text("<script>window.ran=1")
                expect(graph).to_contain_text("&lt;")
            if path == "answers":
                expect(page.locator(".stVegaLiteChart")).to_contain_text("![m](m.png)")
                answers = {row["predicted_answer"] for row in download(page, "fct_answers")}
                assert answers == {"yes", "'=1+1", HOSTILE}
            assert main.locator("img, script, .katex").count() == 0
            assert page.evaluate("window.ran") is None
    assert not [url for url in requests if url.endswith(("/x", "x.png", "m.png"))]
