"""Turn a URL's parameters into filters on a list, and show each as a chip that removes it."""

from collections.abc import Mapping

import streamlit as st

from ..markup import tag
from ..marts import Marts
from ..selection import here
from ..targets import NONE

# What links to sessions and to spans may say of a span.
SPAN_KEYS = ("agent", "kind", "name", "error_location", "error_type", "retry_attempt")
FINDINGS = """(
    from fct_findings
    union all by name
    select run, session_id, cause, 1 as rank from fct_explanations where cause = 'unexplained'
)"""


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
            here("✕", **{key: None}),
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
