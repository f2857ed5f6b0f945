"""Write the CSV and JSON files of `tracemart export`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tracemart.errors import TracemartError
from tracemart.formatting.csv_and_json import to_json, write_csv
from tracemart.ingest import EXPORT_MANIFEST
from tracemart.warehouse.permissions import open_output
from tracemart.warehouse.reader import Connection, fetch_rows, header_of, sample_note

_CSV_FILES = {
    "answer_results.csv": "from fct_answers order by run, task_id, trial, attempt",
    "answer_accuracy.csv": "from answer_accuracy order by run",
    "success_rate.csv": "from success_rates order by run",
    "retry_summary.csv": "from retry_stats order by run",
    "error_by_agent.csv": "from errors_by_agent order by run, errors desc, agent, kind",
    "evaluation_results.csv": """
        select
            diversity.run, diversity.project, diversity.model, diversity.sessions,
            metrics.* exclude (run, project, model, sessions),
            diversity.* exclude (run, project, model, sessions)
        from path_diversity as diversity
        left join trajectory_metrics as metrics on diversity.run = metrics.run
        order by diversity.run
    """,
}
_ERROR_MARTS = ("errors_by_location", "errors_by_type", "errors_by_agent", "errors_by_kind")
_JSON_FILES = {
    "retry_analysis.json": {
        "retry_stats": "from retry_stats order by run",
        "retry_recovery": "from retry_recovery order by all",
        **{mart: f"from {mart} order by all" for mart in _ERROR_MARTS},
        "sessions": """
            select run, project, model, session_id, session, has_trace, retry_count,
                max_retry_attempt, error_count, error_origin_count
            from fct_sessions order by run, session, session_id
        """,
    },
    "success_detailed_results.json": {
        "success_rates": "from success_rates order by run",
        "sessions": """
            select run, project, model, session_id, session, task_id, trial, is_success,
                success_basis, report_count, score, has_trace, path
            from fct_sessions order by run, session, session_id
        """,
    },
}


def export_reports(connection: Connection, folder: Path) -> list[Path]:
    names = [*_CSV_FILES, *_JSON_FILES]
    notes = {"note": note} if (note := sample_note(connection)) else {}
    with explaining_write_errors(folder):
        write_manifest(folder, names)
        for name, query in _CSV_FILES.items():
            result = connection.execute(query)
            with open_output(folder / name) as stream:
                write_csv(stream, header_of(result), iter(result.fetchone, None))
        for name, queries in _JSON_FILES.items():
            content = {key: fetch_rows(connection, query) for key, query in queries.items()}
            with open_output(folder / name) as stream:
                stream.write(to_json({**notes, **content}))
    return [folder / name for name in names]


def write_manifest(folder: Path, names: list[str]) -> None:
    """Make the folder and list an export's files in it, so that no build reads them as input."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / EXPORT_MANIFEST).write_text("\n".join(names) + "\n", "utf-8")


@contextmanager
def explaining_write_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place, cause = error.filename or folder, error.strerror or error
        raise TracemartError(f"Can't write {place} ({cause}). Try another --out.") from error
