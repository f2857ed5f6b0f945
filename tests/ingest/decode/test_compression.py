import bz2
import gzip
import io
import lzma
import zipfile

import pyarrow as pa
import pytest

from tests.ingest.helpers import read_file

TOP, BOTTOM = b"task_id,answer\na,1\n", b"b,2\n"
CSV = TOP + BOTTOM
METHODS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


FILES = {
    **{f"run.v1.csv.{suffix}": pack(CSV) for suffix, pack in METHODS.items()},
    **{
        f"run.v1.CSV.{suffix.upper()}": pack(TOP) + pack(BOTTOM) for suffix, pack in METHODS.items()
    },
    "run.v1.csv.zip": zipped({"run": CSV}),
    "run.v1.zip": zipped({"d/": "", "d/a.csv": CSV, "__MACOSX/d/._a.csv": "", "README.md": ""}),
    "run.v1.ZIP": zipped({"a.csv.gz": gzip.compress(CSV)}),
}


@pytest.mark.parametrize("name", FILES)
def test_a_packed_file_is_read_as_the_plain_one(tmp_path, name):
    _, rows, problems = read_file(tmp_path, name, FILES[name])
    found = [(row.run, row.task_id, row.answer) for row in rows]
    assert (found, problems) == ([("run.v1", "a", "1"), ("run.v1", "b", "2")], [])


@pytest.mark.parametrize("suffix", [*METHODS, "zip"])
def test_a_file_cut_anywhere_is_an_error(tmp_path, suffix):
    packed = METHODS[suffix](CSV) if suffix in METHODS else zipped({"a.csv": CSV})
    for size in range(10, len(packed)):
        _, rows, [problem] = read_file(tmp_path, f"a.csv.{suffix}", packed[:size])
        assert (rows, problem.severity, "again" in problem.message) == ([], "error", True)


def test_a_zipped_truth_file_is_known_by_its_own_name(tmp_path):
    assert read_file(tmp_path, "quiz.zip", zipped({"metadata.csv": CSV}))[0] == "ground truth"


@pytest.mark.parametrize(
    ("name", "content", "command", "severity"),
    [
        ("a.zip", zipped({"a.csv": CSV, "b.csv": CSV}), "unzip", "warning"),
        ("a.zip", zipped({"a.csv": CSV, "s/execution_path.md": ""}), "unzip", "warning"),
        ("a.zip", zipped({"photo.png": ""}), "unzip", "info"),
        ("a.tar", b"", "tar -xf", "warning"),
        ("a.tar.gz", b"", "tar -xf", "warning"),
        ("a.tar.zst", b"", "tar -xf", "warning"),
        ("a.tgz", b"", "tar -xf", "warning"),
        ("a.7z", b"", "7z x", "warning"),
    ],
)
def test_other_archives_say_how_to_unpack_them(tmp_path, name, content, command, severity):
    _, rows, [problem] = read_file(tmp_path, name, content)
    assert (rows, problem.severity, f"`{command}`" in problem.message) == ([], severity, True)
