"""The Search page: where a text occurs in messages and spans."""

from dataclasses import dataclass, replace

from tracemart.formatting import one_line, plural
from tracemart.warehouse.reader import Row
from tracemart.warehouse.text_search import MATCH_ORDER, MATCHES, PLACES, excerpt, why_not_found

from .. import columns, selection
from ..columns import Column
from ..layout import notice, title
from ..lists import url_filters
from ..lists.sessions import NO_SESSIONS, OUTCOMES, outcome
from ..markup import Html, join, link, marked, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..scope import ALL, choose_scope

_SPEAKERS = {"all": "Anyone"} | {
    role: role.title() for role in ("assistant", "user", "tool", "system")
}
_NONE_FITS = "No message of those chosen holds that text."
_AMONG_FIRST = """session_id in (
    select session_id from fct_sessions where run in $runs
    order by run, session, session_id limit {}
)"""
# How many times more sessions are read than would fill a page if matches were spread evenly.
_MARGIN = 4


@dataclass(frozen=True, kw_only=True)
class _Results(Table):
    """The table of matches. It uses each run's `counts` to read little more text than it shows."""

    counts: dict[str, int]  # by run, in the order of the rows

    def count(self, marts: Marts) -> int:
        return sum(self.counts.values())

    def page(self, marts: Marts, skipped: int) -> list[Row]:
        runs, before, start = [], 0, 0
        for run, count in self.counts.items():
            if start + count <= skipped:
                before += count
            elif start < skipped + self.page_size:
                runs.append(run)
            start += count
        if not runs:
            return []
        query = replace(self.query, parameters={**self.query.parameters, "runs": runs})
        skipped -= before
        # A common word fills the page from the first sessions, and then the rest need no reading.
        sessions = sum(marts.runs[run].sessions for run in runs)
        matches = sum(self.counts[run] for run in runs)
        likely_enough = _MARGIN * (skipped + self.page_size) * sessions // matches
        if likely_enough < sessions / 2:
            first = replace(query, sql=f"{query.sql} and {_AMONG_FIRST.format(likely_enough)}")
            if len(rows := marts.page(first, self.page_size, skipped)) == self.page_size:
                return rows
        return marts.page(query, self.page_size, skipped)


def show(marts: Marts) -> None:
    title("Search", "Find text in messages, tool calls and other spans' input and output.")
    with selection.controls():
        scope = choose_scope(marts, marts.with_sessions, "sessions", default=ALL)
        if scope is None:
            notice(NO_SESSIONS)
            return
        text = selection.search("Any text, in upper or lower case")
    with selection.controls():
        role = selection.switch("Said by", "role", _SPEAKERS)
        shown = url_filters.choose_shown(OUTCOMES, "Sessions")
    if not text:
        notice("Type some text, and press Enter.", tone="quiet")
        return

    def place(row: Row) -> Html:
        at = {"span": row["span_id"]} if row["place"] is None else {"message": row["place"]}
        opened = link(
            one_line(row["label"], 60), "session", id=row["session_id"], search=text, **at
        )
        return join([opened, tag("small", one_line(row["session"], 48))])

    has_outcome = OUTCOMES[shown][1]
    has_role = "($role = 'all' or speaker = $role)"
    chosen = {"text": text, "runs": scope.runs, "role": role}
    # Looking up each match's session takes as long as finding it, so it is done only if need be.
    counted = f"({PLACES}) where" if shown == "all" else f"({MATCHES}) where {has_outcome} and"
    counts = marts.rows(
        f"select run, count(*) as places from {counted} {has_role} group by run order by run",
        **chosen,
    )
    is_narrowed = (role, shown) != ("all", "all")
    _Results(
        "",
        "fct_messages",
        Query(f"from ({MATCHES}) where {has_outcome} and {has_role}", chosen, MATCH_ORDER),
        [
            Column("Place", place, "message_index", "tm-run"),
            columns.run(marts, in_full=True),
            Column("Outcome", outcome, style="tm-tight", meaning="The session's outcome."),
            Column(
                "Text",
                lambda row: marked(excerpt(row["text"], text, 90), text),
                "content",
                "tm-widest",
            ),
        ],
        empty=_NONE_FITS if counts or is_narrowed else why_not_found(marts.connection),
        describe_total=lambda total: f"{plural(total, 'hit')} in {plural(len(counts), 'run')}",
        counts={row["run"]: row["places"] for row in counts},
    ).show(marts)
