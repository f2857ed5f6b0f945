"""Count a build's problems, the source totals that agree, and the secrets that it masked."""

from tracemart.formatting import first_few, one_line, plural

from .reader import Connection

# The order in which the rows of ingest_problems are shown.
WORST_FIRST = "severity != 'error', severity != 'warning', problem_number"
_FILES_NAMED = 5


def count_problems(connection: Connection) -> int:
    """Return the number of errors and warnings."""
    query = "select count(*) from ingest_problems where severity != 'info'"
    [(count,)] = connection.execute(query).fetchall()
    return int(count)


def count_totals(connection: Connection) -> tuple[int, int]:
    """Return how many of the files' own totals were compared with ours, and how many agree."""
    query = "select count(agrees), count(*) filter (where agrees) from source_totals"
    [(stated, agreeing)] = connection.execute(query).fetchall()
    return stated, agreeing


def describe_masking(connection: Connection) -> list[str]:
    """Return a sentence on the masked secrets, or an empty list if there were none."""
    query = (
        "select path, masked_secrets from input_files where masked_secrets > 0 order by 2 desc, 1"
    )
    if not (files := connection.execute(query).fetchall()):
        return []
    total = plural(sum(count for _, count in files), "secret")
    named = first_few([f"{one_line(path)} ({count:,})" for path, count in files], _FILES_NAMED)
    rest = " (see input_files)" if len(files) > _FILES_NAMED else ""
    return [
        f"Masked {total} in {plural(len(files), 'file')}: {named}{rest}. The files still hold them."
    ]
