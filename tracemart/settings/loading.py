"""Read and validate tracemart.yml, with errors that name the line."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from tracemart.errors import TracemartError
from tracemart.ingest import InputError, Location, YamlDocument, decode_text, parse_yaml

from .rules import broken_rules
from .schema import Settings

SETTINGS_FILE = "tracemart.yml"

_PLAIN_WORDS = {
    "dataclass_type": "should be a mapping of keys to values",
    "dict_type": "should be a mapping of keys to values",
    "tuple_type": "should be a list",
    "missing": "is required here",
}


def load_settings(workspace: Path) -> Settings:
    files = (workspace / name for name in (SETTINGS_FILE, "tracemart.yaml"))
    file = next((file for file in files if file.is_file()), None)
    if file is None:
        return Settings()
    try:
        document = parse_yaml(decode_text(file.read_bytes(), []))
    except InputError as error:
        raise TracemartError(f"{file}:{error.problem.line or 1}: {error}") from error
    except OSError as error:
        message = f"{file} can't be read ({error.strerror}). Check its permissions."
        raise TracemartError(message) from error
    return _validate(file, document)


def _validate(file: Path, document: YamlDocument) -> Settings:
    import pydantic  # slow to import, and most workspaces have no settings

    mistakes: list[tuple[Location, str]] = []
    data = _tidy(document.data or {}, Settings, (), mistakes)
    try:
        settings = pydantic.TypeAdapter(Settings).validate_python(data)
        mistakes.extend(broken_rules(settings))
    except pydantic.ValidationError as invalid:
        mistakes.extend(_described(invalid.errors()))
    if mistakes:
        lines = sorted((document.line_of(location), message) for location, message in mistakes)
        raise TracemartError("\n".join(f"{file}:{line}: {message}" for line, message in lines))
    return settings


def _described(errors: list[Any]) -> Iterator[tuple[Location, str]]:
    for error in errors:
        name = ".".join(part for part in error["loc"] if isinstance(part, str))
        message = _PLAIN_WORDS.get(error["type"], re.sub("^Input ", "", error["msg"]))
        yield error["loc"], f"'{name}' {message}." if name else f"The file {message}."


def _tidy(value: Any, hint: Any, location: Location, mistakes: list[tuple[Location, str]]) -> Any:
    """Report unknown keys, drop empty ones, and take a single value where a list belongs."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is tuple:
        items = value if isinstance(value, list) else [value]
        return [_tidy(item, arguments[0], (*location, n), mistakes) for n, item in enumerate(items)]
    if not isinstance(value, Mapping):
        return value
    if origin is dict:
        return {key: _tidy(v, arguments[1], (*location, key), mistakes) for key, v in value.items()}
    section = next((option for option in (hint, *arguments) if is_dataclass(option)), None)
    if section is None:
        return value
    hints = get_type_hints(section)
    known = [item.name for item in fields(section)]
    tidied = {}
    for key, member in value.items():
        if key not in known:
            [nearest] = difflib.get_close_matches(key, known, n=1, cutoff=0)
            message = f"Unknown key '{key}'. Did you mean '{nearest}'? Valid: {', '.join(known)}."
            mistakes.append(((*location, key), message))
        elif member is not None:
            tidied[key] = _tidy(member, hints[key], (*location, key), mistakes)
    return tidied
