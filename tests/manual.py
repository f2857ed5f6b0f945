"""The manual's pages, and the examples in them."""

import re

from tests.paths import REPOSITORY

DOCS = REPOSITORY / "docs"


def text(page):
    return (DOCS / page).read_text("utf-8")


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", text(page), re.DOTALL | re.MULTILINE)
    assert found
    return found
