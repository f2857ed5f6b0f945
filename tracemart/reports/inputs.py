"""What a folder holds, in brief."""

from collections import defaultdict
from collections.abc import Sequence

from tracemart.formatting import table
from tracemart.warehouse.reader import Row

_MOST_LINES = 40


def describe_inputs(files: Sequence[Row]) -> str:
    """`files` are rows of `input_files`. Those of one format, run and dataset share a line."""
    groups = defaultdict(list)
    for file in files:
        key = file["format"] or "(not read)", file["runs"] or "", file["datasets"] or ""
        groups[key].append(file["path"])
    lines = [
        (first + (f" and {len(rest):,} more" if rest else ""), *key)
        for key, (first, *rest) in groups.items()
    ]
    text = table(["Found", "Format", "Run", "Dataset"], lines[:_MOST_LINES])
    if len(lines) > _MOST_LINES:
        text += "\n… `tracemart build --dry-run` lists every file."
    return text
