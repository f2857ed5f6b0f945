"""The pages, and the frame around each."""

import os
from functools import partial
from pathlib import Path

import duckdb
import streamlit as st

from tracemart.errors import TracemartError
from tracemart.warehouse.reader import Warehouse, sample_note

from . import WAREHOUSE_VARIABLE
from .layout import notice
from .markup import tag
from .marts import Marts
from .views import answers, compare, overview, reliability, session, trajectories

PAGES = {
    "overview": overview.show,
    "answers": answers.show,
    "compare": compare.show,
    "reliability": reliability.show,
    "trajectories": trajectories.show,
    "session": session.show,
}


def main() -> None:
    st.set_page_config(page_title="tracemart", layout="wide")
    pages = [
        st.Page(partial(show_page, name), title=name.title(), url_path=name, default=index == 0)
        for index, name in enumerate(PAGES)
    ]
    st.navigation(pages, position="top").run()


def show_page(name: str) -> None:
    st.html(Path(__file__).with_name("style.css"))
    try:
        warehouse = _warehouse()
        # One connection a drawing: a page never mixes two builds, and nothing stays open after it.
        with warehouse.connect() as connection:
            marts = Marts(warehouse, connection)
            if note := sample_note(connection):
                notice(note)
            PAGES[name](marts)
            st.html(tag("p", marts.describe_build(), class_="tm-footer"))
    except TracemartError as error:
        notice(f"{error}\nThen reload this page.")
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        notice(
            "The warehouse lacks something that this page reads, as one built by another version "
            f"may. Run: tracemart build\n{str(error).splitlines()[0]}",
            tone="warning",
        )


def _warehouse() -> Warehouse:
    file = os.environ.get(WAREHOUSE_VARIABLE)
    return Warehouse(Path(file)) if file else Warehouse.find(Path())
