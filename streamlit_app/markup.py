"""Build HTML in which text is always escaped. Nothing from a warehouse may go through Markdown."""

import re
from collections.abc import Iterable, Mapping
from html import escape
from urllib.parse import urlencode

from tracemart.formatting import printable

_LONGEST_TEXT = 20_000
_SHOWN_LINES = 8


class Html(str):
    """Markup that `tag` made. Any other string is text."""


def join(parts: Iterable[object]) -> Html:
    return Html("".join(p if isinstance(p, Html) else _escape(p) for p in parts if p is not None))


def tag(name: str, /, *children: object, **attributes: str | None) -> Html:
    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_escape(value)}"'
        for key, value in attributes.items()
        if value
    )
    return Html(f"<{name}{pairs}>{join(children)}</{name}>")


def muted(*children: object) -> Html:
    return tag("span", *children, class_="tm-muted")


def badge(text: str, tone: str = "plain") -> Html:
    return tag("span", text, class_=f"tm-badge tm-{tone}")


def link(content: object, page: str, /, **selection: object) -> Html:
    return tag("a", content, href=address(page, **selection))


def address(page: str, /, **selection: object) -> str:
    path, query = "./" + page.removeprefix("overview"), encode(selection)
    return f"{path}?{query}" if query else path


def encode(selection: Mapping[str, object]) -> str:
    """Return a URL's query string. A list repeats its key, and None leaves the key out."""
    return urlencode({key: v for key, v in selection.items() if v is not None}, doseq=True)


def collapsible(text: str, shown: int = 160, *, marking: str = "", is_open: bool = False) -> Html:
    """Return the text as markup. Long text shows only its start until it is clicked."""
    start = "\n".join(text[:shown].split("\n")[:_SHOWN_LINES])
    if start == text:
        return tag("span", marked(text, marking), class_="tm-text")
    cut = " … (cut here: the CSV has it all)" if len(text) > _LONGEST_TEXT else ""
    summary = tag("summary", tag("span", start.rstrip(), "… ", class_="tm-text"))
    whole = tag("span", marked(text[:_LONGEST_TEXT], marking), muted(cut), class_="tm-text")
    return tag("details", summary, whole, class_="tm-folded", open="open" if is_open else None)


def marked(text: str, wanted: str) -> Html:
    parts = re.split(f"({re.escape(wanted)})", text, flags=re.IGNORECASE) if wanted else [text]
    return join(tag("mark", part) if index % 2 else part for index, part in enumerate(parts))


def dotted(*parts: object) -> Html:
    """Join the parts that are not empty, with a dot between each two."""
    return join([piece for part in parts if part for piece in (" · ", part)][1:])


def fact_list(facts: Mapping[str, object]) -> Html:
    """Return a definition list of the facts that are not empty."""
    pairs = (join([tag("dt", name), tag("dd", fact)]) for name, fact in facts.items() if fact)
    return tag("dl", *pairs, class_="tm-facts")


def _escape(value: object) -> str:
    text = str(value).replace("\r\n", "\n").replace("\t", "    ")
    # Streamlit dedents what it is given, which would change the text's own lines.
    return escape(printable(text)).replace("\n", "&#10;")
