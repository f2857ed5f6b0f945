"""The Spans page: the calls and errors that a count links to."""

from functools import partial

from tracemart.formatting import dollars, duration, number, plural
from tracemart.formatting.calls import NO_AGENT, main_argument
from tracemart.warehouse.reader import Row
from tracemart.warehouse.text_search import excerpt

from .. import columns, selection
from ..columns import Column
from ..layout import notice, title
from ..lists import url_filters
from ..lists.sessions import NO_SESSIONS
from ..lists.url_filters import SPAN_KEYS, asked, equal
from ..markup import Html, collapsible, holds, join, link, marked, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..scope import ALL, choose_scope
from ..session.waterfall import span_marks

_SHOWN = {
    "origins": ("Error origins", "is_error_origin"),
    "errors": ("All errors", "is_error"),
    "failed": ("Failed calls", "is_failed"),
    "retries": ("Retries", "is_retry"),
    "recoveries": ("Retries that worked", "is_retry and not is_failed"),
    "all": ("All", "true"),
}
_ORDERS = {
    # DuckDB keeps the stored order, and any other has to look at every span that fits.
    "stored": ("Nothing", ""),
    "time": ("Slowest", "duration_ms desc, session_id, position"),
    "tokens": ("Most tokens", "total_tokens desc, session_id, position"),
    "cost": ("Most costly", "cost_usd desc, session_id, position"),
}
# The last three say what call_costs takes for one call.
_URL_FILTERS = equal(*SPAN_KEYS) | {
    "tool_called": "kind = 'TOOL' and not repeats_parent and name = $tool_called",
    "agent_called": "kind = 'AGENT' and agent = $agent_called",
    "llm_called": "kind = 'LLM' and coalesce(llm_model, name) = $llm_called "
    "and (not wraps_llm or total_tokens > 0 or cost_usd > 0)",
}


def show(marts: Marts) -> None:
    title("Spans", "Single calls and errors, across sessions. Open one to see it in its place.")
    with selection.controls():
        scope = choose_scope(marts, marts.with_sessions, "sessions", default=ALL)
        if scope is None:
            notice(NO_SESSIONS)
            return
        search = selection.search("Name, agent, arguments or error")
    with selection.controls():
        shown = url_filters.choose_shown(_SHOWN)
        order = url_filters.choose_order(_ORDERS)
    url_filters.show_chips(*_URL_FILTERS)
    conditions = ["run in $runs", _SHOWN[shown][1], *asked(_URL_FILTERS)]
    if search:
        conditions.append(url_filters.holds_search("name", "agent", "arguments", "error_message"))
    parameters = url_filters.parameters(runs=scope.runs, search=search)
    detail = Column("Error or arguments", partial(_detail, search), "error_message", "tm-wide")
    Table(
        "",
        "fct_spans",
        Query(f"from fct_spans where {' and '.join(conditions)}", parameters, order),
        [
            Column("Span", _span, "name", "tm-run"),
            columns.run(marts, in_full=True),
            columns.text("Agent", "agent").if_any(lambda span: span["agent"] != NO_AGENT),
            detail.if_any(lambda span: span["is_error"] or span["arguments"]),
            columns.value_if_any("Took", "duration_ms", duration),
            columns.value_if_any("Tokens", "total_tokens", number, _is_model_call),
            columns.value_if_any("Cost", "cost_usd", dollars, _is_model_call),
        ],
        empty="No span fits. Clear the search, or show all.",
        describe_total=lambda total: f"{_SHOWN[shown][0]}: {plural(total, 'span')}",
    ).show(marts, "spans")


def _is_model_call(span: Row) -> bool:
    return span["kind"] == "LLM" and not span["wraps_llm"]


def _span(span: Row) -> Html:
    opened = link(
        columns.span_name(span, 80), "session", id=span["session_id"], span=span["span_id"]
    )
    return join([opened, tag("div", *span_marks(span))])


def _detail(search: str, span: Row) -> Html:
    error = span["error_message"] or span["error_type"]
    given = main_argument(span, 160)
    if holds(span["arguments"], search) and not holds(given, search):
        given = excerpt(span["arguments"], search, 80)
    return join(
        [
            tag("div", marked(given, search), class_="tm-code") if given else None,
            error and collapsible(error),
        ]
    )
