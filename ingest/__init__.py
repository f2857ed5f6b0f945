"""Files to raw tables. Of tracemart it imports only the error, and tracemart only these names."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .decode.text import decode_text, is_known_encoding
    from .decode.values import as_answer, as_label, squash
    from .decode.yaml_document import Location, YamlDocument, parse_yaml
    from .discovery.inputs import Input
    from .discovery.lister import Lister, discover
    from .discovery.listing import EXPORT_MANIFEST
    from .discovery.recordings import MarkKind, mark_name, recording_of, spans_file_name
    from .discovery.walking import Folder, WalkUpdate, walk
    from .loading.loader import Changes, load, read_job, replace_rows, split_into_jobs
    from .loading.raw_tables import schema_of, to_arrow
    from .loading.reading import may_be_read, read_input
    from .masking.masks import mask_texts, masked_like
    from .masking.tables import mask_tables
    from .normalising.arranging import arrange_spans
    from .normalising.merging import merge_messages
    from .normalising.names import name_cleaner
    from .normalising.patterns import user_pattern
    from .options import ReadOptions, Replacement, Strict
    from .readers.answer_files.layout import ANSWER_KEYS, OTHER_KEYS
    from .readers.answer_files.truth import id_from_question
    from .readers.plugins import installed_plugins
    from .rows import Answer, InputError, Message, Problem, Reference, Row, Session, Span, Task
    from .source import Format, Source
    from .storage.remote import open_storage
    from .storage.trust import how_to_trust, is_trusted, why_off_limits
    from .workers.pool import KILLED_FOR_MEMORY, WORKERS, map_in_workers

__all__ = [
    "ANSWER_KEYS",
    "EXPORT_MANIFEST",
    "KILLED_FOR_MEMORY",
    "OTHER_KEYS",
    "WORKERS",
    "Answer",
    "Changes",
    "Folder",
    "Format",
    "Input",
    "InputError",
    "Lister",
    "Location",
    "MarkKind",
    "Message",
    "Problem",
    "ReadOptions",
    "Reference",
    "Replacement",
    "Row",
    "Session",
    "Source",
    "Span",
    "Strict",
    "Task",
    "WalkUpdate",
    "YamlDocument",
    "arrange_spans",
    "as_answer",
    "as_label",
    "decode_text",
    "discover",
    "how_to_trust",
    "id_from_question",
    "installed_plugins",
    "is_known_encoding",
    "is_trusted",
    "load",
    "map_in_workers",
    "mark_name",
    "mask_tables",
    "mask_texts",
    "masked_like",
    "may_be_read",
    "merge_messages",
    "name_cleaner",
    "open_storage",
    "parse_yaml",
    "read_input",
    "read_job",
    "recording_of",
    "replace_rows",
    "schema_of",
    "spans_file_name",
    "split_into_jobs",
    "squash",
    "to_arrow",
    "user_pattern",
    "walk",
    "why_off_limits",
]  # fmt: skip

# Lightest first: scoring one file must not wait for DuckDB and Arrow to be imported.
_MODULES = (
    "storage.trust", "normalising.patterns", "rows", "discovery.recordings", "options",
    "decode.values", "normalising.names", "decode.text", "source", "decode.yaml_document",
    "readers.answer_files.layout", "readers.answer_files.truth", "discovery.inputs",
    "discovery.walking", "discovery.listing", "discovery.lister", "loading.reading",
    "normalising.arranging", "normalising.merging", "readers.plugins", "workers.pool",
    "loading.raw_tables", "masking.masks", "masking.tables", "loading.loader", "storage.remote",
)  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    modules = (import_module(f".{module}", __name__) for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
