"""Each dashboard page on the workload and on the demo: its queries and HTML, without a browser."""

import logging
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from unittest.mock import patch

from streamlit.testing.v1 import AppTest

from tracemart.streamlit_app import WAREHOUSE_VARIABLE
from tracemart.streamlit_app.navigation import PAGES
from tracemart.warehouse.reader import Warehouse

from .answers import write_answers
from .figures import Figure
from .scratch import DEMO, Scratch
from .workload import MODELS

ROUNDS = 9

# A warehouse, a page, and the choices in its URL.
_Drawing = tuple[Path, str, dict[str, str]]

# The page times itself, as the test harness would add the same overhead to both sides.
_SCRIPT = """
from time import perf_counter
import streamlit as st
from tracemart.streamlit_app.navigation import show_page
st.cache_data.clear()
start = perf_counter()
show_page({page!r})
st.session_state["seconds"] = perf_counter() - start
"""


def measure(scratch: Scratch) -> Iterator[Figure]:
    """The workload gains as many answers as it has sessions, so that no page is empty."""
    workspace = scratch.linked_workspace("with_answers")
    write_answers(workspace, scratch.sessions // len(MODELS))
    shutil.copytree(scratch.full_build.warehouse.parent, scratch.output("with_answers"))
    large = scratch.build(workspace, "with_answers").warehouse
    demo = scratch.build(DEMO, "demo").warehouse
    size = f"{scratch.sessions:,} sessions and as many answers"
    large_views, demo_views = _views(large), _views(demo)
    for title, view in large_views.items():
        yield _compare(f"Dashboard, {title}, {size}", (large, *view), (demo, *demo_views[title]))


def compare_searches(scratch: Scratch, large: Path, words: dict[str, str]) -> Iterator[Figure]:
    """`words` holds each word to search for, by a description of it."""
    demo = scratch.build(DEMO, "demo").warehouse
    for title, word in words.items():
        view = ("search", {"search": word})
        yield _compare(f"Dashboard, search for {title}", (large, *view), (demo, *view))


def _compare(work: str, large: _Drawing, demo: _Drawing) -> Figure:
    logging.disable(logging.WARNING)  # Streamlit warns on each drawing that it has no server
    rounds = [(_seconds(*large), _seconds(*demo)) for _ in range(ROUNDS)]
    ours, theirs = (1000 * median(times) for times in zip(*rounds, strict=True))
    return Figure(work, "the demo", ours, theirs, "ms", 2)


def _views(warehouse: Path) -> dict[str, tuple[str, dict[str, str]]]:
    """Each page as it opens, with the choices in its URL. Those of sessions show the trips."""
    [session] = Warehouse(warehouse).rows(
        "select session_id, project from fct_trajectory_scores order by session_id limit 1"
    )
    views: dict[str, tuple[str, dict[str, str]]] = {page: (page, {}) for page in PAGES}
    for page in ("causes", "reliability", "trajectories"):
        views[page] = (page, {"group": session["project"]})
    views["search"] = ("search", {"search": "visa"})
    views["session list"] = views.pop("session")
    views["one session"] = ("session", {"id": session["session_id"]})
    return views


def _seconds(warehouse: Path, page: str, choices: dict[str, str]) -> float:
    app = AppTest.from_string(_SCRIPT.format(page=page), default_timeout=120)
    app.query_params.update(choices)
    with patch.dict(os.environ, {WAREHOUSE_VARIABLE: str(warehouse)}):
        app.run()
    drawn = "".join(element.proto.body for element in app.get("html"))
    has_rows = "<table" in drawn or page == "search"
    if app.exception or not has_rows or 'class="tm-footer"' not in drawn:
        raise RuntimeError(f"The {page} page of {warehouse} was not drawn whole. {app.exception}")
    return float(app.session_state["seconds"])
