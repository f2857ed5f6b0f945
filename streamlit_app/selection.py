"""Controls whose state is the URL, so that any view can be bookmarked or linked to."""

from collections.abc import Callable, Mapping, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from .layout import notice
from .markup import Html, encode, tag

_PAGE_SUFFIX = "_page"
_DEFAULTS = "pinned_defaults"
_PAGE, _SHOWN = "current_page", "shown_defaults"


def choose(
    label: str,
    key: str,
    options: Sequence[str],
    *,
    describe: Callable[[str], str] = str,
    default: str | None = None,
    resets: Sequence[str] = (),
    asked: Sequence[str] | None = None,
) -> str:
    """Show a select box, and return its value.

    `asked` replaces the URL's choice, where the caller has checked that itself.
    """
    asked = _known(key, options) if asked is None else asked
    value = st.session_state[key] = asked[0] if asked else _lasting(key, options, default)
    st.selectbox(
        label,
        options,
        format_func=describe,
        key=key,
        filter_mode="contains",
        on_change=_save,
        args=(key, resets),
    )
    return value


def choose_optional(
    label: str, key: str, options: Sequence[str], neither: str, resets: Sequence[str] = ()
) -> str | None:
    """Show a select box that may be empty, with `neither` as its placeholder, and return its value.

    Without options, nothing is shown.
    """
    value = st.session_state[key] = next(iter(_known(key, options)), None)
    if options:
        st.selectbox(
            label, options, None, key=key, placeholder=neither, on_change=_save, args=(key, resets)
        )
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
        filter_mode="contains",
        on_change=_save,
        args=(key, resets),
    )
    return chosen


def switch(label: str, key: str, options: Mapping[str, str]) -> str:
    """Show a row of buttons, and return the chosen key. Labels are Markdown, so never use data."""
    value = st.session_state[key] = (_known(key, list(options)) or list(options))[0]
    st.segmented_control(
        label,
        list(options),
        format_func=options.__getitem__,
        required=True,
        wrap=True,
        key=key,
        on_change=_save,
        args=(key,),
    )
    return value


def search(placeholder: str, label: str = "Search", key: str = "search") -> str:
    text = st.session_state[key] = st.query_params.get(key, "")
    st.text_input(label, key=key, placeholder=placeholder, on_change=_save, args=(key,))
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


def current() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def here(content: object, **changes: object) -> Html:
    """Return a link to this view with some choices changed, which keeps the scroll position."""
    kept = {name: v for name, v in current().items() if not name.endswith(_PAGE_SUFFIX)}
    return tag("a", content, href=f"?{encode(kept | changes)}", data_stay="true")


def pin(key: str, value: str) -> None:
    """Have a default written to the URL with the user's next choice, so that links stay stable.

    Writing it at once would add a step to the browser's history.
    """
    st.session_state[_DEFAULTS][key] = value


def start_page(name: str) -> None:
    st.session_state.update({_PAGE: name, _DEFAULTS: {}})


def controls() -> DeltaGenerator:
    """Return a container for a row of controls, which wraps in a narrow window."""
    return st.container(horizontal=True, vertical_alignment="bottom")


def _lasting(key: str, options: Sequence[str], default: str | None) -> str:
    """Return the default that this address first showed, so that a new build doesn't change it."""
    shown: dict[tuple[str, ...], str] = st.session_state.setdefault(_SHOWN, {})
    place = st.session_state[_PAGE], encode(current()), key
    if shown.get(place) not in options:
        shown[place] = default or options[0]
    return shown[place]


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
    choices = st.session_state[_DEFAULTS] | current()
    kept = {name: chosen for name, chosen in choices.items() if name not in stale}
    # One change of the URL makes one step of the browser's history.
    st.query_params.from_dict({name: v for name, v in (kept | {key: value}).items() if v})
