"""Controls whose state is the URL, so that any view can be bookmarked or linked to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import streamlit as st

from .layout import notice
from .marts import Marts

_PAGE_SUFFIX = "_page"
_LAST_GROUP = "last_group"


@dataclass(frozen=True)
class Scope:
    group: str
    runs: list[str]


def choose(
    label: str,
    key: str,
    options: Sequence[str],
    *,
    describe: Callable[[str], str] = str,
    default: str | None = None,
    resets: Sequence[str] = (),
) -> str:
    value = st.session_state[key] = [*_known(key, options), default or options[0]][0]
    st.selectbox(label, options, format_func=describe, key=key, on_change=_save, args=(key, resets))
    return value


def choose_several(
    label: str,
    key: str,
    options: Sequence[str],
    describe: Callable[[str], str] = str,
    resets: Sequence[str] = (),
) -> list[str]:
    chosen = st.session_state[key] = _known(key, options)
    st.multiselect(
        label,
        options,
        format_func=describe,
        key=key,
        placeholder="All",
        on_change=_save,
        args=(key, resets),
    )
    return chosen


def switch(label: str, key: str, options: Mapping[str, str]) -> str:
    """The labels are Markdown, so they must be ours and never the data's."""
    value = st.session_state[key] = (_known(key, list(options)) or list(options))[0]
    st.segmented_control(
        label,
        list(options),
        format_func=options.__getitem__,
        required=True,
        key=key,
        on_change=_save,
        args=(key,),
    )
    return value


def search(placeholder: str) -> str:
    text = st.session_state["search"] = st.query_params.get("search", "")
    st.text_input(
        "Search", key="search", placeholder=placeholder, on_change=_save, args=("search",)
    )
    return text.strip()


def current_page(table: str, pages: int, default: int = 1) -> int:
    try:
        page = int(st.query_params.get(table + _PAGE_SUFFIX, default))
    except ValueError:
        page = default
    return max(1, min(page, pages))


def pager(table: str, page: int, pages: int) -> None:
    key = table + _PAGE_SUFFIX
    st.session_state[key] = page
    st.pagination(pages, key=key, max_visible_pages=3, on_change=_save, args=(key,))


def choose_scope(marts: Marts, mart: str, prefer: str | None = None) -> Scope | None:
    """A group and some of its runs, among those that have rows in the mart.

    The first group shown is that of the largest run, of those in the mart `prefer` if any are.
    """
    runs = [marts.runs[run] for run in marts.values(f"select distinct run from {mart} order by 1")]
    if not runs:
        return None
    by_size = marts.values(
        f"select run from dim_runs order by run in (select run from {prefer or mart}) desc, "
        "answers + sessions desc, run"
    )
    groups = sorted({run.group for run in runs})
    largest = (marts.runs[run].group for run in by_size)
    # Streamlit empties the URL between pages; the group comes along by way of the session.
    default = next(g for g in (st.session_state.get(_LAST_GROUP), *largest) if g in groups)
    left, right = st.columns([1, 2])
    with left:
        group = choose("Dataset or project", "group", groups, default=default, resets=["run", "of"])
    st.session_state[_LAST_GROUP] = group
    pin("group", group)
    names = [run.name for run in runs if run.group == group]
    with right:
        chosen = choose_several("Runs", "run", names, lambda run: marts.runs[run].label, ["of"])
    return Scope(group, chosen or names)


def pin(key: str, value: str) -> None:
    """Put a default in the URL, so that a link means the same after the data has changed."""
    if key not in st.query_params:
        st.query_params[key] = value


def _known(key: str, options: Sequence[str]) -> list[str]:
    asked = list(dict.fromkeys(st.query_params.get_all(key)))
    for value in asked:
        if value not in options:
            notice(
                f"The link asks for “{value}”, which isn't here, so it was ignored.", tone="warning"
            )
    return [value for value in asked if value in options]


def _save(key: str, resets: Sequence[str] = ()) -> None:
    value = st.session_state[key]
    stale = [*resets]
    if not key.endswith(_PAGE_SUFFIX):
        stale += [name for name in st.query_params if name.endswith(_PAGE_SUFFIX)]
    kept = {name: st.query_params.get_all(name) for name in st.query_params if name not in stale}
    # One change of the URL makes one step of the browser's history.
    st.query_params.from_dict({name: v for name, v in (kept | {key: value}).items() if v})
