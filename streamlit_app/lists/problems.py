"""The list of the problems that the build found with the inputs."""

from tracemart.formatting.problems import place_of
from tracemart.warehouse.lookup import IS_FILE_OF_RUN
from tracemart.warehouse.problems import WORST_FIRST
from tracemart.warehouse.reader import Row

from .. import columns
from ..columns import Column
from ..markup import Html, badge
from ..marts import Query
from ..paged_table import Table

# A problem concerns a run if it stands in one of the run's files or its truth's, or names the run.
OF_RUNS = f"""
    from ingest_problems
    where severity != 'info' and exists (
        from dim_runs left join input_files on input_files.path = ingest_problems.path
        where run in $runs and (
            run = named_run
            or {IS_FILE_OF_RUN}
            or (runs is null and datasets = dataset)
            or (runs is null and starts_with(input_files.path, source || '/'))
        )
    )
"""
_TONES = {"error": "bad", "warning": "warning"}


def problems_table(title: str, runs: list[str] | None = None) -> Table:
    return Table(
        title,
        "ingest_problems",
        Query(OF_RUNS if runs else "from ingest_problems", {"runs": runs}, WORST_FIRST),
        [
            Column("Severity", _severity, "severity", "tm-tight"),
            Column("File", _place, "path", "tm-wide"),
            columns.text("Problem", "message", style="tm-widest", shown=400),
        ],
        empty="The build found nothing wrong with the inputs.",
        page_size=3 if runs else 10,
    )


def _severity(row: Row) -> Html:
    return badge(row["severity"], _TONES.get(row["severity"], "plain"))


def _place(row: Row) -> str:
    return place_of(row["path"] or "", row["line"])
