"""Read files as a build would, without the database."""

from tests.workspaces import write
from tracemart.ingest import Problem, ReadOptions, discover, read_input
from tracemart.ingest.rows import TableReading
from tracemart.scoring.reference.files import REFERENCE_FORMAT


def read_folder(folder, files=None, **options):
    """Each input's format and rows, by path."""
    settings = ReadOptions(**options)
    inputs = discover(write(folder, files or {}), settings)
    return {found.path: read_input(found, settings, REFERENCE_FORMAT) for found in inputs}


def read_file(folder, name, content, **options):
    """The format, the rows and the problems of one file."""
    reading = read_folder(folder, {name: content}, **options)[name]
    problems = [row for row in reading.rows if isinstance(row, Problem)]
    rows = [row for row in reading.rows if not isinstance(row, Problem | TableReading)]
    return reading.format, rows, problems
