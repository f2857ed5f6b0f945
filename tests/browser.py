"""Start real Chromium, and the real dashboard for it to visit."""

import codecs
import csv
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.ports import free_ports
from tests.tools import require

PATIENCE_MS = 90_000
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def browser_page():
    chromium = shutil.which("chromium-browser") or require("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.set_default_timeout(PATIENCE_MS)
        yield page
        browser.close()


@contextmanager
def dashboard(root, cwd=None):
    [port] = free_ports(1)
    arguments = ["dashboard", str(root), "--port", str(port), "--no-browser"]
    with subprocess.Popen([sys.executable, "-m", "tracemart", *arguments], cwd=cwd) as server:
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


def visit(page, url):
    """Streamlit may draw a link before it has run our script. That link would load a new page."""
    page.goto(url)
    page.wait_for_function("window.tracemartIsReady")


def download(page, name):
    with page.expect_download() as started:
        page.locator(f".st-key-download_{name} button").click()
    assert Path(started.value.path()).read_bytes().startswith(codecs.BOM_UTF8)
    with Path(started.value.path()).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
