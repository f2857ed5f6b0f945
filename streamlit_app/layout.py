"""Headings, headline figures and messages."""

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
