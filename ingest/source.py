"""A file as readers see it, and what a reader is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from .decode.json_records import parse_json_records
from .decode.record import Record
from .decode.tables import parse_csv, parse_excel, parse_parquet
from .decode.text import decode_text, decompress
from .options import ReadOptions
from .rows import Problem, Row

JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})
RECORD_SUFFIXES = JSON_SUFFIXES | {".csv", ".tsv", ".xlsx", ".parquet"}


def suffix_of(path: str) -> str:
    """The extension in lower case, looking through `.gz`."""
    return PurePosixPath(path.lower().removesuffix(".gz")).suffix


@dataclass
class Source:
    """A file's bytes, decoded on demand. `path` is relative to the workspace, with `/`."""

    path: str
    stored_bytes: bytes
    options: ReadOptions = field(default_factory=ReadOptions)
    is_declared: bool = False
    decoding_problems: list[Problem] = field(default_factory=list)

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @property
    def folder(self) -> str:
        """The folder that holds the file; empty at the top of the workspace."""
        return self.path.rpartition("/")[0]

    @property
    def path_without_suffix(self) -> str:
        unpacked = self.path[:-3] if self.path.lower().endswith(".gz") else self.path
        return unpacked[: len(unpacked) - len(self.suffix)]

    @cached_property
    def data(self) -> bytes:
        return decompress(self.stored_bytes)

    @cached_property
    def text(self) -> str:
        return decode_text(self.data, self.decoding_problems)

    @cached_property
    def records(self) -> list[Record]:
        """Top-level JSON values (an array's items one by one) or a table's rows."""
        if self.suffix == ".parquet":
            return parse_parquet(self.data)
        if self.suffix == ".xlsx":
            return parse_excel(self.data, self.decoding_problems)
        if self.suffix in (".csv", ".tsv"):
            return parse_csv(self.text, self.decoding_problems)
        return parse_json_records(self.text, self.decoding_problems)

    @property
    def is_one_object(self) -> bool:
        """A .json file that is an object, and not an array of one."""
        is_alone = len(self.records) == 1 and self.suffix == ".json"
        return is_alone and self.text.lstrip().startswith("{")

    def sample(self, size: int = 50) -> list[dict[str, Any]]:
        """The first few records that are objects: enough to recognise a format by."""
        return [value for _, value in self.records[:size] if isinstance(value, dict)]


@dataclass(frozen=True)
class Format:
    """A kind of file. `recognises` is asked only about files with one of its `suffixes`."""

    name: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Iterable[Row]]
    suffixes: frozenset[str] = JSON_SUFFIXES
