"""`Source`, a file as readers see it, and `Format`, which defines a reader."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar

from .decode.compression import COMPRESSION_SUFFIXES, decompress
from .decode.csv_table import parse_csv
from .decode.dataframes import dataframe_rows
from .decode.holes import first_hole
from .decode.json_records import parse_json_records
from .decode.parquet import parse_parquet
from .decode.record import Record
from .decode.strict_json import strict_records
from .decode.tables import restore_whole_ids
from .decode.text import decode_text
from .decode.values import squash
from .decode.workbook import parse_workbook
from .options import AnswerKeys, ReadOptions
from .rows import Problem, Row
from .streaming.parts import WHOLE, Part

Derived = TypeVar("Derived")

JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})
RECORD_SUFFIXES = JSON_SUFFIXES | {".csv", ".tsv", ".xlsx", ".parquet"}


def suffix_of(path: str) -> str:
    """Return the extension in lower case, ignoring that of a compression such as `.gz`."""
    name = _without_compression(path).rstrip("/").rpartition("/")[2].lower()
    stem, _, extension = name.rpartition(".")
    return f".{extension}" if stem and extension else ""


def _without_compression(path: str) -> str:
    return path.rpartition(".")[0] if path.lower().endswith(COMPRESSION_SUFFIXES) else path


@dataclass
class Source:
    """A file's bytes, decoded on demand. `path` is relative to the workspace, with `/`."""

    path: str
    stored_bytes: bytes
    options: ReadOptions = field(default_factory=ReadOptions)
    is_declared: bool = False
    decoding_problems: list[Problem] = field(default_factory=list)
    # Only our own readers are ever given a part of a file.
    part: Part = field(default=WHOLE, kw_only=True, repr=False)
    # The other files of its bundle, by their paths from its folder. Each is opened by calling it.
    companions: Mapping[str, Callable[[], "Source"]] = field(
        default_factory=dict, kw_only=True, repr=False
    )

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @property
    def folder(self) -> str:
        """Return the folder that holds the file, which is empty at the top of the workspace."""
        return self.path.rpartition("/")[0]

    @property
    def path_without_suffix(self) -> str:
        unpacked = _without_compression(self.path)
        return unpacked[: len(unpacked) - len(self.suffix)]

    @property
    def is_named_metadata(self) -> bool:
        """Return whether the file is named as GAIA's ground truth is."""
        return self.path.rpartition("/")[2].casefold().startswith("metadata")

    @cached_property
    def keys(self) -> AnswerKeys:
        return self.options.keys_of(self.path)

    @cached_property
    def data(self) -> bytes:
        return decompress(self.stored_bytes)

    @cached_property
    def text(self) -> str:
        text = decode_text(self.data, self.decoding_problems, self.options.encoding)
        if self.suffix == ".md":  # the parsers of other formats report holes themselves
            self.decoding_problems += first_hole(text)
        return text

    @cached_property
    def records(self) -> list[Record]:
        """Return the top-level JSON values, an array's items, or a table's or dataframe's rows."""
        if self.suffix == ".parquet":
            return parse_parquet(self.data)
        if self.suffix == ".xlsx":
            records = parse_workbook(self.data, self.decoding_problems)
        elif self.suffix in (".csv", ".tsv"):
            records = parse_csv(self.text, self.decoding_problems)
        else:
            return self._frame_records or self._json_records
        restore_whole_ids(records, {squash(self.keys.task_id or "")})
        return records

    @cached_property
    def _json_records(self) -> list[Record]:
        return strict_records(self.data) or parse_json_records(self.text, self.decoding_problems)

    @cached_property
    def _frame_records(self) -> list[Record]:
        if len(self._json_records) != 1 or not isinstance(self._json_records[0].value, dict):
            return []
        [(line, table)] = self._json_records
        # A setting such as `result.answer` says that the object is one record with nested parts.
        paths = [key for key in self.keys.by_field.values() if "." in key]
        if paths and {squash(path.partition(".")[0]) for path in paths} & set(map(squash, table)):
            return []
        return [Record(line, row) for row in dataframe_rows(table) or []]

    @property
    def is_one_object(self) -> bool:
        """Return whether this is a .json file of one object, not in an array or a dataframe."""
        is_alone = len(self.records) == 1 and self.suffix == ".json"
        if not is_alone or self._frame_records:
            return False
        # Nearly every such file starts with its brace, which spares decoding it.
        return self.data.startswith(b"{") or self.text.lstrip().startswith("{")

    def companion(self, name: str) -> "Source | None":
        return self.companions[name]() if name in self.companions else None

    def companion_object(self, name: str) -> dict[str, Any]:
        """Return the object in a JSON file of the bundle, or an empty one if there is none."""
        source = self.companion(name)
        return next(iter(source.sample(1)), {}) if source else {}

    def sample(self, size: int = 50) -> list[dict[str, Any]]:
        """Return the objects among the first `size` records, to recognise a format by."""
        return [value for _, value in self.records[:size] if isinstance(value, dict)]


def stem_of(source: Source) -> str:
    """Return the file's name without its folder and its extension."""
    return source.path_without_suffix.rpartition("/")[2]


def once_per_source(derive: Callable[[Source], Derived]) -> Callable[[Source], Derived]:
    """Cache a function's result on its source, since several readers ask the same of a file."""

    @wraps(derive)
    def remembered(source: Source) -> Derived:
        known: dict[object, Derived] = vars(source).setdefault("_derived", {})
        if derive not in known:
            known[derive] = derive(source)
        return known[derive]

    return remembered


@dataclass(frozen=True)
class Format:
    """A file format and its reader. `recognises` is asked only about files with its `suffixes`."""

    name: str
    recognises: Callable[[Source], bool]
    read: Callable[[Source], Iterable[Row]]
    suffixes: frozenset[str] = JSON_SUFFIXES
