"""Turn a URL's parameters into a list's filters and order, with their controls and chips."""

from collections.abc import Mapping

import streamlit as st

from .. import selection
from ..markup import tag
from ..marts import Marts
from ..targets import NONE

# What links to sessions and to spans may say of a span.
SPAN_KEYS = ("agent", "kind", "name", "error_location", "error_type", "retry_attempt")
FINDINGS = """(
    from fct_findings
    union all by name
    select run, session_id, cause, 1 as rank from fct_explanations where cause = 'unexplained'
)"""
# By the value in the URL: a control's label, and the SQL condition or order that it stands for.
Options = Mapping[str, tuple[str, str]]


def choose_shown(options: Options, label: str = "Show") -> str:
    return selection.switch(label, "show", {key: text for key, (text, _) in options.items()})


def choose_order(orders: Options) -> str:
    """Show a select box, and return the SQL of the chosen order."""
    key = selection.choose("Sort by", "sort", list(orders), describe=lambda key: orders[key][0])
    return orders[key][1]


def count_each(options: Options) -> str:
    """Return a select clause that counts, under each option's key, the rows that fit it."""
    counts = (f'count(*) filter (where {test}) as "{key}"' for key, (_, test) in options.items())
    return f"select {', '.join(counts)}"


def holds_search(*columns: str) -> str:
    """Return the SQL condition that these columns, joined by spaces, hold the text $search."""
    return f"contains(lower(concat_ws(' ', {', '.join(columns)})), lower($search))"


def equal(*keys: str) -> dict[str, str]:
    """Return, for each key, the SQL condition that the column of that name has the URL's value."""
    return {key: f"coalesce(nullif({key}::varchar, ''), '{NONE}') = ${key}" for key in keys}


def asked(tests: Mapping[str, str]) -> list[str]:
    """Return the conditions whose keys are in the URL."""
    return [test for key, test in tests.items() if key in st.query_params]


def show_chips(*keys: str) -> None:
    chips = [
        tag(
            "span",
            f"{key.replace('_', ' ')}: ",
            tag("b", st.query_params[key], dir="auto"),
            selection.here("✕", **{key: None}),
            class_="tm-chip",
        )
        for key in dict.fromkeys(keys)
        if key in st.query_params
    ]
    if chips:
        st.html(tag("p", "Only those with ", *chips, class_="tm-chips"))


def worst_first(marts: Marts, runs: list[str]) -> str:
    """Return the order that puts the worst `value` of the URL's score first, or else the lowest."""
    query = "select distinct better from score_summaries where run in $runs and name = $scored"
    return "value desc" if marts.values(query, **parameters(runs=runs)) == ["lower"] else "value"


def parameters(**more: object) -> dict[str, object]:
    return {**st.query_params.to_dict(), **more}
