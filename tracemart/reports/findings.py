"""List a session's findings, for `tracemart explain`."""

from collections.abc import Iterator

import duckdb

from tracemart.formatting import plural
from tracemart.formatting.findings import describe_finding
from tracemart.warehouse.reader import Row, fetch_rows

_SHOWN = 12


def list_findings(connection: duckdb.DuckDBPyConnection, session: Row) -> Iterator[str]:
    key = [session["session_id"]]
    if not (rows := fetch_rows(connection, "from fct_explanations where session_id = ?", key)):
        return
    [explained] = rows
    query = f"from fct_findings where session_id = ? order by rank limit {_SHOWN}"
    findings = fetch_rows(connection, query, key)
    is_unexplained = explained["cause"] == "unexplained"
    if findings:
        yield "Findings:"
    else:
        yield "Findings: none, so it is unexplained." if is_unexplained else "Findings: none."
    for finding in findings:
        index = finding["message_index"]
        place = "" if index is None else f" [message {index}]"
        yield f"  {finding['rank']}. {finding['cause']}: {describe_finding(finding)}{place}"
    if explained["findings"] > _SHOWN:
        yield f"  … and {explained['findings'] - _SHOWN:,} more in fct_findings"
    if muted := explained["muted_findings"]:
        yield f"  Muted, as successes at other tasks show the like: {plural(muted, 'difference')}."
    if is_unexplained:
        query = f"from muted_findings where session_id = ? order by rank limit {_SHOWN}"
        yield from (f"    {describe_finding(row)}" for row in fetch_rows(connection, query, key))
    if peer := explained["peer_session_id"]:
        yield f"  Compared with the nearest success. To see it beside this one: --against {peer}"
    elif explained["compared_with"]:
        yield "  Compared with the expected actions."
    elif session["has_trace"]:
        yield "  It has no expected actions and no peer: no other such session succeeded."
