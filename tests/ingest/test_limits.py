"""Past a limit, one file is refused, within a cap on memory and processor time."""

import gzip
import json
import subprocess
import sys
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.paths import REPOSITORY
from tests.workspaces import write

pytest.importorskip("resource", reason="caps on a process need POSIX")
pytestmark = pytest.mark.release

READ_UNDER_CAPS = """
import json, pathlib, resource, sys
import pyarrow.parquet
from tests.ingest.helpers import read_folder
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
resource.setrlimit(resource.RLIMIT_DATA, (900 * 2**20, 900 * 2**20))
found = read_folder(pathlib.Path(sys.argv[1]))
said = {
    path: [getattr(row, "message", type(row).__name__) for row in reading.rows]
    for path, reading in found.items()
}
print(json.dumps(said))
"""
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))
REFUSALS = {
    "huge.jsonl": "more than 1,024 MiB",
    "bomb.jsonl.gz": "more than 1,024 MiB",
    "bomb.jsonl.zst": "more than 1,024 MiB",
    **dict.fromkeys(
        (f"{name}.parquet" for name in ("repeated", "nested", "large", "fixed", "delta", "json")),
        "more than 1,024 MiB",
    ),
    "bomb.xlsx": "more than 1,024 MiB",
    "cells.parquet": "more than 50,000,000 cells",
    "deep.json": "nested too deeply",
    "long-answer.jsonl": "the limit is 2,000,000",
    "metadata.jsonl": "the limit is 20,000",
    "rubbish.jsonl": "Nothing was read from here on",
    "reference_trajectory_aliases.yaml": "aliases",
    "reference_trajectory_cycle.yaml": "100 levels",
    "reference_trajectory_deep.yaml": "too deep",
    "M/P/test_results/s/execution_path.md": "the limit is 100,000",
}


def write_repetitive_parquet(folder):
    """Small files that each decode to 2 GB."""
    text = "x" * 100_000
    repeated = pa.DictionaryArray.from_arrays([0] * 20_000, [text])
    messages = pa.StructArray.from_arrays([repeated], ["content"])
    nested = pa.ListArray.from_arrays([0, 20_000], messages)
    for name, column in {"repeated": repeated, "nested": nested}.items():
        pq.write_table(pa.table({"answer": column}), folder / f"{name}.parquet", store_schema=False)
    delta = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}
    for name, kind, options in [
        ("large", pa.large_string(), {}),
        ("fixed", pa.binary(len(text)), {}),
        ("json", pa.json_(), {}),
        ("delta", pa.string(), delta),
    ]:
        column = pa.chunked_array([pa.array([text.encode()] * 200, kind)] * 100)
        pq.write_table(pa.table({"answer": column}), folder / f"{name}.parquet", **options)


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    folder = write(
        tmp_path_factory.mktemp("limits"),
        {
            "fine.jsonl": [{"task_id": "a", "answer": "1"}],
            "bomb.jsonl.gz": gzip.compress(b" " * 2**24) * 80,
            "bomb.jsonl.zst": pa.compress(b" " * 2**24, "zstd", asbytes=True) * 80,
            "deep.json": '{"a":' * 100_000,
            "long-answer.jsonl": [{"task_id": "a", "answer": "x" * 2_000_001}],
            "metadata.jsonl": [{"task_id": "a", "answer": "x" * 20_001}],
            "rubbish.jsonl": "{oops\n" * 500_000,
            "reference_trajectory_aliases.yaml": ALIASES,
            "reference_trajectory_cycle.yaml": "reference_trajectory: &a [*a]",
            "reference_trajectory_deep.yaml": "[" * 2000,
            "M/P/test_results/s/execution_path.md": "[Tool] " + "(" * 100_000,
        },
    )
    with (folder / "huge.jsonl").open("wb") as sparse:
        sparse.truncate(2**30 + 1)
    with zipfile.ZipFile(folder / "bomb.xlsx", "w") as book:
        book.writestr("xl/sharedStrings.xml", "x")
        book.filelist[0].file_size = 2**30 + 1
    pq.write_table(pa.table({"task_id": pa.nulls(50_000_001)}), folder / "cells.parquet")
    write_repetitive_parquet(folder)
    command = [sys.executable, "-c", READ_UNDER_CAPS, folder]
    return json.loads(subprocess.check_output(command, cwd=REPOSITORY))


@pytest.mark.parametrize("path", REFUSALS)
def test_the_refusal_names_the_limit(messages, path):
    assert any(REFUSALS[path] in message for message in messages[path]), messages[path][:3]


def test_the_other_files_still_load(messages):
    assert messages["fine.jsonl"] == ["Answer", "TableReading"]
