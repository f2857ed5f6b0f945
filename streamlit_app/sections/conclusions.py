"""Open a page with its conclusion, in which each count is a link to the rows that it counts."""

from collections.abc import Iterable

import streamlit as st

from tracemart.formatting import plural
from tracemart.formatting.sentences import Mention, Text
from tracemart.warehouse.conclusions import Conclusion, conclusions

from .. import targets
from ..layout import verdict_box
from ..markup import Html, join, link, muted, tag
from ..marts import Marts
from ..scope import ALL

_MOST_CONCLUSIONS = 4


def show_conclusions(marts: Marts, runs: list[str]) -> None:
    """Show which run is best on each of the runs' benchmarks, and what could change that."""
    show_boxes(marts, conclusions(marts.connection, runs, marts.names))


def show_boxes(marts: Marts, found: list[Conclusion]) -> None:
    boxes = [
        verdict_box(
            linked(marts, one.headline),
            (linked(marts, paragraph) for paragraph in one.paragraphs),
            one.subject if len(found) > 1 else None,
        )
        for one in found[:_MOST_CONCLUSIONS]
    ]
    more = len(found) - len(boxes)
    note = f"To see {plural(more, 'more conclusion')}, choose a dataset or project."
    if boxes:
        st.html(join([tag("div", *boxes, class_="tm-verdicts"), muted(note) if more else None]))


def linked(marts: Marts, text: Text) -> Html:
    return join(_link(marts, part) if isinstance(part, Mention) else part for part in text)


def _link(marts: Marts, mention: Mention) -> Html:
    words, kind, runs, filters = tag("bdi", mention.words), *mention[1:]
    match kind:
        case "runs":
            return tag("bdi", mention.words, title=", ".join(runs))
        case "pair":
            return link(words, "compare", a=runs[0], b=runs[1], **filters)
        case "results":
            page, selection = targets.subjects(marts)({"run": runs[0]})
            return link(words, page, **{**selection, **filters})
    page = {"sessions": "session", "answers": "answers", "flags": "overview"}[kind]
    first = "answers" if kind == "answers" else None
    return link(words, page, **_selecting(marts, runs), first=first, **filters)


def _selecting(marts: Marts, runs: Iterable[str]) -> dict[str, object]:
    """Return the URL's choice of these runs, which is short where they are a whole group."""
    chosen = set(runs)
    groups = {marts.runs[run].group for run in chosen}
    if len(chosen) > 1 and chosen == set(marts.runs):
        return {"group": ALL}
    members = {name for name, run in marts.runs.items() if run.group in groups}
    if len(chosen) > 1 and len(groups) == 1 and chosen == members:
        return {"group": groups.pop()}
    return {"run": sorted(chosen)}
