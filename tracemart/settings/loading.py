"""Read and validate tracemart.yml, with errors that name the line."""

import difflib
import re
from pathlib import Path
from typing import Any

from tracemart.errors import TracemartError, read_file
from tracemart.ingest import InputError, YamlDocument, decode_text, parse_yaml

from .rules import broken_rules
from .schema import Settings

SETTINGS_FILE = "tracemart.yml"
OTHER_SETTINGS_FILE = "tracemart.yaml"

_PLAIN_WORDS = {
    "dataclass_type": "should be a mapping of keys to values",
    "dict_type": "should be a mapping of keys to values",
    "tuple_type": "should be a list",
    "missing": "is required here",
}


def load_settings(workspace: Path) -> Settings:
    files = (workspace / name for name in (SETTINGS_FILE, OTHER_SETTINGS_FILE))
    file = next((file for file in files if file.is_file()), None)
    if file is None:
        return Settings()
    try:
        document = parse_yaml(decode_text(read_file(file), []))
    except InputError as error:
        raise TracemartError(f"{file}:{error.problem.line or 1}: {error}") from error
    return _validate(file, document)


def _validate(file: Path, document: YamlDocument) -> Settings:
    import pydantic  # slow to import, and most workspaces have no settings

    try:
        settings = pydantic.TypeAdapter(Settings).validate_python(document.data or {})
        mistakes = list(broken_rules(settings))
    except pydantic.ValidationError as invalid:
        mistakes = [(error["loc"], _describe(error)) for error in invalid.errors()]
    if mistakes:
        lines = sorted((document.line_of(location), message) for location, message in mistakes)
        raise TracemartError("\n".join(f"{file}:{line}: {message}" for line, message in lines))
    return settings


def _describe(error: Any) -> str:
    if error["type"] == "unexpected_keyword_argument":
        key, known = error["loc"][-1], error["input"]
        [nearest] = difflib.get_close_matches(key, known, n=1, cutoff=0)
        return f"Unknown key '{key}'. Did you mean '{nearest}'? Valid: {', '.join(known)}."
    name = ".".join(part for part in error["loc"] if isinstance(part, str))
    message = _PLAIN_WORDS.get(error["type"], re.sub("^Input ", "", error["msg"]))
    return f"'{name}' {message}." if name else f"The file {message}."
