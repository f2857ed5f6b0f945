"""Why sessions failed: the conclusion, the causes by run, patches, and other runs' results."""

from tracemart.formatting import number, percent, plural
from tracemart.formatting.failures import count_failures, main_causes
from tracemart.formatting.sentences import Mention, Text, fill, joined
from tracemart.warehouse.failures import first_findings
from tracemart.warehouse.reader import Row

from .. import columns, targets
from ..columns import Column
from ..layout import show_lead
from ..markup import Html, join, link, muted, tag
from ..marts import Marts, Query
from ..paged_table import Table
from ..scope import Scope
from .conclusions import linked

TOTALS = """
    select
        sum(sessions_counted - successes)::bigint as failures,
        sum(successes)::bigint as successes
    from success_rates where run in $runs
"""
_FAILED = "from fct_explanations where run in $runs and not counted_success"
_RECORD = f"""
    select
        (select sum(missed_by_one_test)::bigint from cause_rates where run in $runs) as near,
        count(*) filter (where other_runs_solving > 0) as solved,
        count(*) filter (where other_runs > 0 and other_runs_solving = 0) as unsolved,
        (select successes from ({TOTALS})) as successes
    {_FAILED}
"""
_PATCHES = f"""
    select
        kind as patch_touches, failures, successes,
        count(distinct session_id) filter (where not counted_success) as failed_sessions,
        count(distinct session_id) filter (where counted_success) as successful_sessions,
        failed_sessions / nullif(failures, 0) as share_of_failures,
        successful_sessions / nullif(successes, 0) as share_of_successes
    from (from fct_patch_files where run in $runs)
    join (select session_id, counted_success from fct_explanations where run in $runs)
        using (session_id), ({TOTALS})
    group by kind, failures, successes
"""


def show_why(marts: Marts, scope: Scope) -> None:
    if not (groups := first_findings(marts.connection, scope.runs)):
        show_lead("No session of these runs failed")
        return
    [record] = marts.rows(_RECORD, runs=scope.runs)
    failed = count_failures(groups, "sessions", scope.runs)
    counted = plural(sum(group["failures"] for group in groups) + record["successes"], "session")

    def sentence(template: str, column: str, **filters: str) -> Text:
        if not record[column]:
            return []
        count = Mention(
            f"{record[column]:,}", "sessions", scope.runs, {"show": "failed", **filters}
        )
        return fill(template, count=count)

    more = [
        sentence("{count} missed by one test.", "near", missed_by="one test"),
        sentence(
            "{count} failed a task that another run solved, which is where there is most to gain.",
            "solved",
            solved_by="others",
        ),
        sentence("{count} failed a task that no other run solved.", "unsolved", solved_by="none"),
    ]
    texts = [
        fill("{failed} of {counted} failed", failed=failed, counted=counted),
        main_causes(groups, "sessions", scope.runs),
        joined(more),
    ]
    show_lead(*(linked(marts, text) for text in texts))


def show_solved_by_others(marts: Marts, scope: Scope) -> None:
    def session(row: Row) -> Html:
        return link(f"task {row['task_id']}", "session", id=row["session_id"])

    def solved_by(row: Row) -> Html:
        words = f"{row['other_runs_solving']:,} of {plural(row['other_runs'], 'other run')}"
        group = marts.runs[row["run"]].group
        return link(words, "session", group=group, task_id=row["task_id"], show="succeeded")

    Table(
        "Failures that other runs solved",
        "fct_explanations",
        Query(
            f"{_FAILED} and other_runs_solving > 0",
            scope.parameters,
            "other_runs_solving desc, other_runs, task_id, run, session_id",
        ),
        [
            Column("Session", session, "task_id", "tm-run"),
            columns.run(marts),
            columns.CAUSE,
            Column("Solved by", solved_by, "other_runs_solving", "tm-number"),
        ],
        note="The more runs solved a task, the likelier its failure can be mended.",
        empty=None,
        page_size=5,
    ).show(marts)


def show_patches(marts: Marts, scope: Scope) -> None:
    def share(label: str, side: str, count: str, show: str) -> Column:
        to = targets.sessions("patch_touches", scope=scope, show=show)
        meaning = f"The {side} whose patch has such a file."
        return share_bar(label, side, count, to).meaning_is(meaning)

    kind = columns.text("Kind of file", "patch_touches")
    Table(
        "What the patches touch",
        "fct_patch_files",
        Query(_PATCHES, scope.parameters, "failed_sessions desc, patch_touches"),
        [
            kind.meaning_is(marts.meaning("fct_patch_files", "kind")),
            share("In failures", "failures", "failed_sessions", "failed"),
            share("In successes", "successes", "successful_sessions", "succeeded"),
        ],
        note="A session's page has its patch beside its tests.",
        empty=None,
    ).show(marts)


def share_bar(label: str, side: str, count: str, to: targets.Target) -> Column:
    """Return a column with a count's share of the `failures` or `successes` that `side` names."""
    figures = columns.share(label, f"share_of_{side}", count, side, to=to)

    def cell(row: Row) -> Html:
        if row.get("cause") == "unexplained" and side == "successes":
            return muted("–")
        bar = tag("span", tag("i", style=f"width:{row[figures.source] or 0:.2%}"))
        return tag("div", bar, tag("div", figures.cell(row)), class_=f"tm-share tm-{side}")

    return Column(label, cell, figures.source, "tm-shares")


def causes_by_run(marts: Marts, runs: list[str], causes: list[str], name: str) -> Table:
    def column(cause: str) -> Column:
        def cell(row: Row) -> Html:
            found = row["causes"].get(cause)
            if not found or not found["failed_sessions"]:
                return tag("div", muted("0"))
            count = link(
                number(found["failed_sessions"]),
                "session",
                run=row["run"],
                cause=cause,
                show="failed",
            )
            shares = f"{found['share_of_failures']:.0%}"
            if cause != "unexplained":
                shares += f" vs {percent(found['share_of_successes']).replace('.0%', '%')}"
            return tag(
                "div",
                join([count, tag("small", shares)]),
                style=f"--share:{found['share_of_failures']:.0%}",
            )

        meaning = "Failures with this cause, and its rate in the run's failures and successes."
        return Column(cause.replace("_", " ").capitalize(), cell, style="tm-heat", meaning=meaning)

    failed = columns.value("Failed", "failures", to=targets.sessions(show="failed"))
    rows = "from cause_rates where run in $runs"
    return Table(
        name,
        "cause_rates",
        Query(
            f"select run, failures, map(list(cause), list(cause_rates)) as causes {rows} "
            "group by run, failures",
            {"runs": runs},
            order_by="failures desc, run",
        ),
        [columns.run(marts), failed, *map(column, causes)],
        note="Failures with each cause, and its rate among failures against successes.",
        download=Query(rows, {"runs": runs}, "run, cause"),
        page_size=10,
        style="tm-grid",
    )
