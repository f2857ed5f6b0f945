"""The pages, and the frame around each."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import duckdb
import streamlit as st

from tracemart.errors import TracemartError
from tracemart.warehouse.migrations import missing_marts
from tracemart.warehouse.reader import Warehouse, missing_note, sample_note, stamp_of

from . import WAREHOUSE_VARIABLE, selection
from .layout import notice
from .markup import Html, address, encode, tag
from .marts import Marts
from .views import (
    answers,
    causes,
    compare,
    overview,
    reliability,
    search,
    session,
    spans,
    tasks,
    trajectories,
)

PAGES = {
    "overview": overview.show,
    "answers": answers.show,
    "causes": causes.show,
    "tasks": tasks.show,
    "compare": compare.show,
    "reliability": reliability.show,
    "trajectories": trajectories.show,
    "session": session.show,
    "spans": spans.show,
    "search": search.show,
}
# These pages would have nothing to show without these marts.
_NEEDS = {"causes": ["cause_rates"], "search": ["fct_messages"]}
_FOLDER = Path(__file__).parent
_SCRIPTS = ("browser.js", "history.js", "session/browser.js")
_STYLES = ("style.css", "session/style.css")
_SECONDS_BETWEEN_LOOKS = 2
_RUN_ONCE = """<script>
    document.currentScript.remove();
    if (!window.tracemartIsReady) { window.tracemartIsReady = true; %s }
</script>"""


def main() -> None:
    st.set_page_config(page_title="tracemart", layout="wide")
    pages = [
        st.Page(partial(show_page, name), title=_title(name), url_path=name, default=index == 0)
        for index, name in enumerate(PAGES)
    ]
    with st.container(key="tm-unseen"):
        st.html(_RUN_ONCE % _read_all(_SCRIPTS), unsafe_allow_javascript=True)
        file = _warehouse().file
        _follow_builds(file, stamp_of(file))
    st.navigation(pages, position="hidden").run()


@st.fragment(run_every=_SECONDS_BETWEEN_LOOKS)
def _follow_builds(file: Path, drawn: str) -> None:
    if stamp_of(file) != drawn:
        st.rerun()


def show_page(name: str) -> None:
    st.html(f"<style>{_read_all(_STYLES)}</style>")
    st.html(_tabs(name))
    selection.start_page(name)
    try:
        warehouse = _warehouse()
        # One connection a drawing: a page never mixes two builds, and nothing stays open after it.
        with warehouse.connect(needs=_NEEDS.get(name, ())) as connection:
            marts = Marts(warehouse, connection)
            notes = sample_note(connection), missing_note(connection, missing_marts(connection))
            for note in filter(None, notes):
                notice(note)
            PAGES[name](marts)
            st.html(_footer(marts, name))
    except TracemartError as error:
        notice(str(error))
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        notice(
            "The warehouse lacks something that this page reads, as one built by another version "
            f"may. Run: tracemart build\n{str(error).splitlines()[0]}",
            tone="warning",
        )


def _read_all(files: Iterable[str]) -> str:
    return "".join((_FOLDER / file).read_text("utf-8") for file in files)


def _title(page: str) -> str:
    return "Sessions" if page == "session" else page.title()


def _tabs(current: str) -> Html:
    """Return the links to the pages, which keep the chosen dataset or project."""
    group = st.query_params.get("group")
    tabs = (
        tag(
            "a",
            _title(page),
            href=address(page, group=None if page in ("overview", "compare") else group),
            aria_current="page" if page == current else None,
        )
        for page in PAGES
    )
    return tag("nav", *tabs, class_="tm-nav")


def _footer(marts: Marts, page: str) -> Html:
    """Return the footer, whose attributes tell the scripts which page and query have been drawn."""
    drawn = {"data_page": page, "data_query": encode(selection.current())}
    search = st.query_params.get("search")
    return tag("p", marts.describe_build(), class_="tm-footer", data_search=search, **drawn)


def _warehouse() -> Warehouse:
    file = os.environ.get(WAREHOUSE_VARIABLE)
    return Warehouse(Path(file)) if file else Warehouse.find(Path())
