"""Find runs, sessions and comparisons by the names that people type."""

import difflib

import duckdb

from tracemart.errors import TracemartError

from .reader import Row, fetch_rows, sample_note

_SHOWN = 10


def matching_runs(connection: duckdb.DuckDBPyConnection, text: str) -> list[str]:
    """The run of that name; else those with it as a folder or model; else those that contain it."""
    runs = dict(connection.execute("select run, model from dim_runs order by run").fetchall())
    folded = text.casefold().strip("/")
    return (
        [run for run in runs if run == text]
        or [run for run in runs if f"/{folded}/" in f"/{run.casefold()}/"]
        or [run for run, model in runs.items() if folded == model.casefold()]
        or [run for run in runs if folded in run.casefold()]
    )


def find_run(connection: duckdb.DuckDBPyConnection, text: str) -> str:
    found = matching_runs(connection, text)
    if len(found) == 1:
        return found[0]
    if found:
        raise TracemartError(f"'{text}' fits several runs. Give more of one:{_listed(found)}")
    runs = [run for (run,) in connection.execute("select run from dim_runs").fetchall()]
    nearest = difflib.get_close_matches(text, runs, n=_SHOWN, cutoff=0)
    raise TracemartError(f"No run is called '{text}'. The nearest are:{_listed(nearest)}")


def find_session(connection: duckdb.DuckDBPyConnection, text: str) -> Row:
    """By id, name, task or folder, or as `RUN/SESSION` with any part of the run's name."""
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
            raise TracemartError(
                f"'{text}' fits several sessions. Give an id, or RUN/SESSION:{_listed(names)}"
            )
    raise TracemartError(
        f"No session is called '{text}'. To list them: "
        'tracemart sql "select session_id, run, session from fct_sessions"'
        + (f"\n{note}" if (note := sample_note(connection)) else "")
    )


def find_comparison(connection: duckdb.DuckDBPyConnection, run_a: str, run_b: str) -> Row:
    query = "from run_comparisons where run_a = ? and run_b = ?"
    if rows := fetch_rows(connection, query, [run_a, run_b]):
        return rows[0]
    if run_a == run_b:
        raise TracemartError(f"Both names mean the run '{run_a}'. Give two different runs.")
    a, b = (fetch_rows(connection, "from dim_runs where run = ?", [r])[0] for r in (run_a, run_b))
    key = "dataset" if a["dataset"] or b["dataset"] else "project"
    if a[key] != b[key]:
        cause = f"their {key}s differ ({a[key] or 'none'} and {b[key] or 'none'})."
    else:
        cause = (
            "they have no verdicts in common, or there are more runs than "
            "comparisons.all_pairs_up_to. For that, add one to comparisons.baselines in "
            "tracemart.yml and build again."
        )
    raise TracemartError(f"'{run_a}' and '{run_b}' were not compared: {cause}")


def _listed(names: list[str]) -> str:
    return "".join(f"\n  {name}" for name in names[:_SHOWN]) + "\n  …" * (len(names) > _SHOWN)
