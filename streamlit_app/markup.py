"""HTML in which text is always escaped. Nothing from a warehouse may go through Markdown."""

from collections.abc import Iterable, Mapping
from html import escape
from urllib.parse import urlencode

from tracemart.terminal import printable

_LONGEST_TEXT = 20_000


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
    query = urlencode({key: value for key, value in selection.items() if value is not None})
    return tag("a", content, href=f"./{page}?{query}" if query else f"./{page}")


def folded(text: str, shown: int = 160) -> Html:
    """Long text shows its start, and the rest on a click."""
    if len(text) <= shown:
        return tag("span", text, class_="tm-text")
    cut = " … (cut here: the CSV has it all)" if len(text) > _LONGEST_TEXT else ""
    summary = tag("summary", tag("span", text[:shown].rstrip(), "… "))
    whole = tag("span", text[:_LONGEST_TEXT], muted(cut), class_="tm-text")
    return tag("details", summary, whole, class_="tm-folded")


def fact_list(facts: Mapping[str, object]) -> Html:
    """Those that are empty are left out."""
    pairs = (join([tag("dt", name), tag("dd", fact)]) for name, fact in facts.items() if fact)
    return tag("dl", *pairs, class_="tm-facts")


def _escape(value: object) -> str:
    text = str(value).replace("\r\n", "\n").replace("\t", "    ")
    # Streamlit dedents what it is given, which would change the text's own lines.
    return escape(printable(text)).replace("\n", "&#10;")
