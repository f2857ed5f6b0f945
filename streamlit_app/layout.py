"""Headings, headline figures and messages."""

from collections.abc import Iterable
from typing import NamedTuple

import streamlit as st

from .markup import Html, muted, tag


class Figure(NamedTuple):
    label: str
    value: object
    meaning: str
    detail: object = None


def title(text: str, purpose: object) -> None:
    st.html(tag("header", tag("h1", tag("bdi", text)), tag("p", purpose), class_="tm-title"))


def heading(text: str, note: object = None, id: str | None = None) -> Html:
    below = tag("p", note) if note else None
    return tag("div", tag("h2", text), below, class_="tm-heading", id=id)


def notice(*content: object, tone: str = "plain") -> None:
    st.html(tag("div", *content, class_=f"tm-notice tm-{tone}", role="status"))


def show_lead(headline: object, *paragraphs: object) -> None:
    """Show what a page's figures come to, before the figures themselves."""
    st.html(verdict_box(headline, paragraphs))


def verdict_box(headline: object, paragraphs: Iterable[object], subject: str | None = None) -> Html:
    lines = (tag("p", paragraph) for paragraph in paragraphs if paragraph)
    above = tag("small", subject) if subject else None
    return tag("div", above, tag("h2", headline), *lines, class_="tm-verdict")


def figures(*items: Figure) -> None:
    tiles = (
        tag(
            "div",
            tag("dt", item.label, title=item.meaning),
            tag("dd", tag("b", item.value), muted(item.detail)),
        )
        for item in items
    )
    st.html(tag("dl", *tiles, class_="tm-figures"))
