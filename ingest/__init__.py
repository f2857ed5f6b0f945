"""Load input files into the raw tables. The rest of tracemart imports only the names here.

Each name's module is imported on first use, so that scoring one file doesn't wait for DuckDB and
Arrow. Of tracemart, this package imports only `errors`.
"""

# mypy: implicit-reexport
# ruff: noqa: F401

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .decode.column_names import ANSWER_KEYS, LABEL_KEYS
    from .decode.escape_codes import without_escape_codes
    from .decode.text import decode_text, is_known_encoding
    from .decode.values import as_answer, as_label, squash
    from .decode.yaml_document import Location, YamlDocument, parse_yaml
    from .discovery.inputs import Input
    from .discovery.lister import Lister, discover
    from .discovery.listing import EXPORT_MANIFEST
    from .discovery.recordings import MarkKind, mark_name, recording_of, spans_file_name
    from .discovery.walking import Folder, WalkUpdate, walk
    from .loading.loader import Changes, load, read_job, replace_rows, split_into_jobs
    from .loading.raw_tables import schema_of
    from .loading.reading import may_be_read, read_input
    from .masking.masks import mask_texts, masked_like
    from .masking.tables import mask_tables
    from .normalising.arranging import arrange_spans
    from .normalising.copies import without_copy_marks
    from .normalising.merging import merge_messages
    from .normalising.names import name_cleaner
    from .normalising.patterns import user_pattern
    from .normalising.pooling import PLACEHOLDER, pool_name, wildcard_count, wildcard_texts
    from .normalising.programs import command_in
    from .normalising.research import gives_up
    from .options import ReadOptions, Replacement, Strict
    from .readers.plugins import installed_plugins
    from .readers.toolkit.fields import unpacked
    from .readers.toolkit.ids import id_from_question
    from .readers.toolkit.scores import names_failure_kind
    from .rows import Answer, InputError, Message, Problem, Reference, Row, Session, Span, Task
    from .source import Format, Source
    from .storage.remote import open_storage
    from .storage.trust import how_to_trust, is_trusted, why_off_limits
    from .workers.garbage_collection import tune_garbage_collection
    from .workers.pool import KILLED_FOR_MEMORY, WORKERS, map_in_workers, stop_workers
else:
    _NAMES = {
        "decode.column_names": "ANSWER_KEYS LABEL_KEYS",
        "decode.escape_codes": "without_escape_codes",
        "decode.text": "decode_text is_known_encoding",
        "decode.values": "as_answer as_label squash",
        "decode.yaml_document": "Location YamlDocument parse_yaml",
        "discovery.inputs": "Input",
        "discovery.lister": "Lister discover",
        "discovery.listing": "EXPORT_MANIFEST",
        "discovery.recordings": "MarkKind mark_name recording_of spans_file_name",
        "discovery.walking": "Folder WalkUpdate walk",
        "loading.loader": "Changes load read_job replace_rows split_into_jobs",
        "loading.raw_tables": "schema_of",
        "loading.reading": "may_be_read read_input",
        "masking.masks": "mask_texts masked_like",
        "masking.tables": "mask_tables",
        "normalising.arranging": "arrange_spans",
        "normalising.copies": "without_copy_marks",
        "normalising.merging": "merge_messages",
        "normalising.names": "name_cleaner",
        "normalising.patterns": "user_pattern",
        "normalising.pooling": "PLACEHOLDER pool_name wildcard_count wildcard_texts",
        "normalising.programs": "command_in",
        "normalising.research": "gives_up",
        "options": "ReadOptions Replacement Strict",
        "readers.toolkit.fields": "unpacked",
        "readers.toolkit.ids": "id_from_question",
        "readers.plugins": "installed_plugins",
        "readers.toolkit.scores": "names_failure_kind",
        "rows": "Answer InputError Message Problem Reference Row Session Span Task",
        "source": "Format Source",
        "storage.remote": "open_storage",
        "storage.trust": "how_to_trust is_trusted why_off_limits",
        "workers.garbage_collection": "tune_garbage_collection",
        "workers.pool": "KILLED_FOR_MEMORY WORKERS map_in_workers stop_workers",
    }
    _MODULE_OF = {name: module for module, names in _NAMES.items() for name in names.split()}

    def __getattr__(name):
        if name not in _MODULE_OF:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
