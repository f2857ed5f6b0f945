"""Find runs, sessions, scores and attributes by the names that people type."""

import difflib
import json
import unicodedata

from tracemart.errors import TracemartError
from tracemart.formatting import plural
from tracemart.settings.schema import MOST_SLICES, ComparisonRules

from .reader import Connection, Row, fetch_rows, sample_note

# Joins input_files, which lists a file's runs in one text, to a table that has a `run`.
IS_FILE_OF_RUN = "contains(', ' || runs || ', ', ', ' || run || ', ')"

# The file may be named from a folder above the workspace, or from one inside it.
_RUNS_OF_FILE = f"""
    select distinct run
    from (from input_files where ends_with($file, '/' || path) or ends_with(path, $file))
    join dim_runs on {IS_FILE_OF_RUN}
    order by run
"""
_SHOWN = 10
# The marts that have rows for a session, each with the order of those rows.
SESSION_MARTS = {
    "fct_explanations": "session_id",
    "fct_findings": "rank",
    "muted_findings": "rank",
    "fct_trial_flags": "flag, trial_id",
    "fct_answers": "run, task_id, trial, attempt",
    "fct_scores": "subject_id, score_number",
    "fct_attributes": "subject_id, name",
    "fct_failed_tests": "test_number",
    "fct_patch_files": "path",
    "fct_loops": "span_id",
    "fct_trajectory_scores": "session_id",
    "fct_alignments": "step_number",
    "fct_spans": "position",
    "fct_messages": "message_index, part",
}
_SLICED_ATTRIBUTES = """
    select attribute from fct_slices where run in (?, ?)
    group by attribute having count(distinct run) = 2
"""
_SHARED_ATTRIBUTE = """
    select name, max(size) as size
    from (
        select name, run, count(distinct value) as size from fct_attributes
        where run in (?, ?) and lower(name) = lower(?) group by all
    )
    group by name having count(*) = 2 order by name
"""


class SeveralSessions(TracemartError):
    """A name fits more than one session."""


def matching_runs(connection: Connection, text: str) -> list[str]:
    """Return the runs that a text names.

    That is the run of that name, or else those that have it as a folder or model, or else those
    whose name contains it, or else those that were read from that file.
    """
    runs = dict(connection.execute("select run, model from dim_runs order by run").fetchall())
    text = unicodedata.normalize("NFC", text)
    folded = text.casefold().strip("/")
    return (
        [run for run in runs if run == text]
        or [run for run in runs if f"/{folded}/" in f"/{run.casefold()}/"]
        or [run for run, model in runs.items() if folded == model.casefold()]
        or [run for run in runs if folded in run.casefold()]
        or [run for (run,) in connection.execute(_RUNS_OF_FILE, {"file": f"/{text}"}).fetchall()]
    )


def find_run(connection: Connection, text: str) -> str:
    found = matching_runs(connection, text)
    if len(found) == 1:
        return found[0]
    if found:
        raise TracemartError(f"'{text}' fits several runs. Give more of one:{_listed(found)}")
    runs = [run for (run,) in connection.execute("select run from dim_runs").fetchall()]
    nearest = difflib.get_close_matches(text, runs, n=_SHOWN, cutoff=0)
    raise TracemartError(f"No run is called '{text}'. The nearest are:{_listed(nearest)}")


def find_runs(connection: Connection, text: str) -> list[str]:
    """Return the runs that a text names, or raise an error that lists the nearest names."""
    return matching_runs(connection, text) or [find_run(connection, text)]


def find_session(connection: Connection, text: str) -> Row:
    """Return the session with this id, name, task or folder, or the one named `RUN/SESSION`."""
    run, _, name = text.rstrip("/").rpartition("/")
    searches: list[tuple[str, list[object]]] = [
        ("? in (session_id, session, path)", [text]),
        (
            "? in (session, task_id) and list_contains(?, run)",
            [name, matching_runs(connection, run)],
        ),
        ("contains('/' || path || '/', '/' || ? || '/')", [text.strip("/")]),
        ("starts_with(session_id, ?) or contains(session, ?)", [text, text]),
    ]
    for condition, values in searches:
        query = f"from fct_sessions where {condition} order by run, session limit {_SHOWN + 1}"
        found = fetch_rows(connection, query, values)
        if len(found) == 1:
            return found[0]
        if found:
            names = [f"{row['session_id']}  {row['run']}/{row['session']}" for row in found]
            raise SeveralSessions(
                f"'{text}' fits several sessions. Give an id, or RUN/SESSION:{_listed(names)}"
            )
    raise TracemartError(
        f"No session is called '{text}'. To list them: "
        'tracemart sql "select session_id, run, session from fct_sessions"'
        + (f"\n{note}" if (note := sample_note(connection)) else "")
    )


def session_rows(connection: Connection, mart: str, session: Row) -> list[Row]:
    query = f"from {mart} where session_id = ? order by {SESSION_MARTS[mart]}"
    return fetch_rows(connection, query, [session["session_id"]])


def whole_session(connection: Connection, session: Row) -> Row:
    """Return the session's row, with its rows of each other mart under that mart's name."""
    return session | {mart: session_rows(connection, mart, session) for mart in SESSION_MARTS}


def find_name(text: str, known: list[str], kind: str) -> str:
    """Return the known name that a text means, preferring its exact letter case.

    `kind` says in the error what the names are, such as `score`.
    """
    found = [name for name in known if name == text]
    found = found or [name for name in known if name.casefold() == text.casefold()]
    if found:
        return found[0]
    nearest = difflib.get_close_matches(text, known, n=_SHOWN, cutoff=0)
    others = f"They share:{_listed(nearest)}" if nearest else "They share none."
    raise TracemartError(f"The two runs have no {kind} '{text}' in common. {others}")


def find_attribute(connection: Connection, text: str, run_a: str, run_b: str) -> str:
    """Return the attribute that a text means, among those that both runs are sliced by."""
    known = [name for (name,) in connection.execute(_SLICED_ATTRIBUTES, [run_a, run_b]).fetchall()]
    try:
        return find_name(text, known, "sliced attribute")
    except TracemartError as error:
        if unsliced := connection.execute(_SHARED_ATTRIBUTE, [run_a, run_b, text]).fetchall():
            raise TracemartError(f"{error}\n{_how_to_slice(*unsliced[0])}") from None
        raise


def _how_to_slice(attribute: str, size: int) -> str:
    if size > MOST_SLICES:
        return f"It has {size:,} values, which is too many to slice by."
    setting = f"slices: [{json.dumps(attribute, ensure_ascii=False)}]"
    if size > ComparisonRules.most_slices:
        setting += f", most_slices: {size}"
    return (
        f"To slice by its {plural(size, 'value')}, add this to tracemart.yml and build again: "
        f"comparisons: {{{setting}}}"
    )


def _listed(names: list[str]) -> str:
    shown = [*names[:_SHOWN], "…"] if len(names) > _SHOWN else names
    return "".join(f"\n  {name}" for name in shown)
