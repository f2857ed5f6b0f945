"""Build HTML in which text is always escaped. Nothing from a warehouse may go through Markdown."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from html import escape
from urllib.parse import urlencode

from tracemart.formatting import printable

_LONGEST_TEXT = 20_000
_SHOWN_LINES = 8
_CUT = "(cut here: the CSV has it all)"
# The blocks that Unicode keeps for Hebrew, Arabic and the other scripts that run from the right.
_RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)


class Html(str):
    """Markup that `tag` made. Any other string is text."""


def join(parts: Iterable[object]) -> Html:
    return Html("".join(p if isinstance(p, Html) else _isolated(p) for p in parts if p is not None))


def tag(name: str, /, *children: object, **attributes: str | None) -> Html:
    """Return an element. One that holds nothing but a text takes that text's direction."""
    if len(children) == 1 and type(text := children[0]) is str and _runs_from_right(text):
        attributes["dir"], children = attributes.get("dir") or "auto", (Html(_escape(text)),)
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
    """Return the text as markup. Long text shows only its start until it is clicked.

    Of a very long text, the part around the first `marking` is kept.
    """
    start = "\n".join(text[:shown].split("\n")[:_SHOWN_LINES])
    if start == text:
        return highlighted(_pieces(text, marking), "mark", "tm-text")
    summary = tag("summary", tag("span", f"{start.rstrip()}… ", class_="tm-text"))
    skipped = 0
    if marking and len(text) > _LONGEST_TEXT:
        (before, _), *rest = _pieces(text := unicodedata.normalize("NFC", text), marking)
        if rest and len(before) + len(marking) > _LONGEST_TEXT:
            skipped = len(before) - _LONGEST_TEXT // 2
    end = skipped + _LONGEST_TEXT
    return tag(
        "details",
        summary,
        muted(f"{_CUT} … ") if skipped else None,
        highlighted(_pieces(text[skipped:end], marking), "mark", "tm-text"),
        muted(f" … {_CUT}") if len(text) > end else None,
        class_="tm-folded",
        open="open" if is_open else None,
    )


def marked(text: str, wanted: str) -> Html:
    return highlighted(_pieces(text, wanted), "mark")


def holds(text: str | None, wanted: str) -> bool:
    """Return whether `marked` would mark anything."""
    return len(_pieces(text or "", wanted)) > 1


def highlighted(pieces: list[tuple[str, bool]], mark: str, style: str | None = None) -> Html:
    """Return the pieces of one text, with those that are flagged in an element called `mark`."""
    # The direction is that of the whole text. Pieces with their own would change places.
    inside = Html(
        "".join(
            f"<{mark}>{_escape(text)}</{mark}>" if is_marked else _escape(text)
            for text, is_marked in pieces
            if text
        )
    )
    direction = "auto" if _runs_from_right(inside) else None
    return tag("span", inside, class_=style, dir=direction) if style or direction else inside


def dotted(*parts: object) -> Html:
    """Join the parts that are not empty, with a dot between each two."""
    return join([piece for part in parts if part for piece in (" · ", part)][1:])


def fact_list(facts: Mapping[str, object]) -> Html:
    """Return a definition list of the facts that are not empty."""
    pairs = (join([tag("dt", name), tag("dd", fact)]) for name, fact in facts.items() if fact)
    return tag("dl", *pairs, class_="tm-facts")


def _pieces(text: str, wanted: str) -> list[tuple[str, bool]]:
    if not wanted:
        return [(text, False)]
    # A search takes a letter and its accent for the accented letter, so the marks must too.
    text, wanted = (unicodedata.normalize("NFC", each) for each in (text, wanted))
    parts = re.split(f"({re.escape(wanted)})", text, flags=re.IGNORECASE)
    return [(part, index % 2 == 1) for index, part in enumerate(parts)]


def _runs_from_right(text: str) -> bool:
    return not text.isascii() and _RIGHT_TO_LEFT.search(text) is not None


def _isolated(value: object) -> str:
    """Return a text as markup that can't change the order of what stands beside it."""
    text = _escape(value)
    return f'<bdi dir="auto">{text}</bdi>' if _runs_from_right(text) else text


def _escape(value: object) -> str:
    text = str(value).replace("\r\n", "\n").replace("\t", "    ")
    # Streamlit dedents what it is given, which would change the text's own lines.
    return escape(printable(text)).replace("\n", "&#10;")
