"""Draw a page with AppTest, and read it as a person would."""

import os
import re
import shutil
from html.parser import HTMLParser
from unittest.mock import patch
from urllib.parse import parse_qs, urlsplit
from xml.etree.ElementTree import TreeBuilder

import duckdb
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from tracemart.streamlit_app import WAREHOUSE_VARIABLE, navigation

PAGES = list(navigation.PAGES)
HOSTILE = (
    """<script>window.ran=1</script><img src=x onerror=ran=1> ![a](x.png) $x$ "q" 'q' &lt; \\"""
)
HOSTILE_MODEL = "![m](m.png) $x$ 'm' &amp;"


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()
        self.handle_starttag = lambda name, pairs: self.tree.start(name, dict(pairs))
        self.handle_endtag = self.tree.end
        self.handle_data = self.tree.data


def words(element):
    return " ".join(" ".join(element.itertext()).split())


class Screen:
    def __init__(self, warehouse, page, **selection):
        self.warehouse, self.page = warehouse, page
        script = f"from tracemart.streamlit_app.navigation import show_page\nshow_page({page!r})"
        self.app = AppTest.from_string(script, default_timeout=120)
        self.app.query_params.update(selection)
        self.draw()

    def draw(self):
        with (
            patch.dict(os.environ, {WAREHOUSE_VARIABLE: str(self.warehouse)}),
            # Each AppTest would search every installed package for components. We use none.
            patch.object(BidiComponentManager, "discover_and_register_components"),
        ):
            self.app.run()
        assert not self.app.exception, self.app.exception[0].message
        bodies = (element.proto.body for element in self.app.get("html"))
        parser = _Parser()
        parser.feed(f"<page>{''.join(b for b in bodies if not b.startswith('<style'))}</page>")
        self.root = parser.tree.close()
        self.text = words(self.root)
        assert "The warehouse lacks" not in self.text, self.text
        return self

    @property
    def tables(self):
        return {table.get("id").removeprefix("table-"): table for table in self.root.iter("table")}

    @property
    def selection(self):
        pairs = self.app.query_params.items()
        return {key: value if isinstance(value, list) else [value] for key, value in pairs}

    def rows(self, table):
        """Each row as its cells, by the column's label."""
        labels = [th[0].text for th in self.tables[table].find("thead").iter("th")]
        rows = (tr.findall("td") for tr in self.tables[table].iter("tr"))
        return [dict(zip(labels, cells, strict=True)) for cells in rows if cells]

    def column(self, table, label):
        return [words(row[label]) for row in self.rows(table)]

    def total(self, table):
        """How many rows it has on all of its pages."""
        if table not in self.tables:
            return 0
        elements = list(self.root)
        place = next(n for n, element in enumerate(elements) if self.tables[table] in element)
        shown = "".join(map(words, elements[place + 2 : place + 3]))
        paged = re.fullmatch(r"[\d,]+–[\d,]+ of ([\d,]+)", shown)
        return int(paged[1].replace(",", "")) if paged else len(self.rows(table))

    def choices_in(self, cell):
        return parse_qs(urlsplit(next(cell.iter("a")).get("href")).query)

    def follow(self, cell):
        address = urlsplit(next(cell.iter("a")).get("href"))
        page = address.path.removeprefix("./") or ("overview" if address.path else self.page)
        return Screen(self.warehouse, page, **self.choices_in(cell))


def edited(built, folder, statement):
    file = shutil.copy(built.warehouse, folder)
    with duckdb.connect(file) as connection:
        connection.execute(statement)
    return file
