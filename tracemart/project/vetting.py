"""Check that an untrusted dbt project is plain SQL, and so can't run arbitrary code.

dbt runs Python models, a profile's plugins, and Jinja that can reach files and the environment.
So only what is listed here passes. The SQL itself is confined by DuckDB.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2
import yaml

from tracemart.errors import TracemartError, read_file
from tracemart.ingest import InputError, decode_text, how_to_trust, is_trusted, parse_yaml
from tracemart.settings.user_state import is_own_project

from .layout import PROFILES_FILE, PROJECT_FILE, SOURCE_FOLDERS, UserProject
from .starter import starter_profiles

_PROJECT_KEYS = {
    *("name", "profile", "version", "config-version", "require-dbt-version", "flags", "vars"),
    *("models", "seeds", "snapshots", "data_tests", *SOURCE_FOLDERS),
}
_JINJA_NAMES = {
    *("ref", "source", "config", "var", "this", "is_incremental", "snapshot", "endsnapshot"),
    *("if", "elif", "else", "endif", "and", "or", "not", "true", "false", "True", "False"),
}
_JINJA_OPERATORS = {"(", ")", ",", "=", "==", "!=", "[", "]"}
# dbt pastes many of YAML's texts into Jinja, and runs those that look like a call.
_PLAIN_VALUE = re.compile(r"(?!/|.*\.\.)[\w .,*/:+<>=-]*|ref\('\w+'\)")
_PLAIN_PROSE = re.compile(r"(?!\s*\w+\s*\()[^{\\]*")


def may_run_code(project: UserProject) -> bool:
    return is_trusted(project.root) or is_own_project(project.root)


def require_plain(project: UserProject) -> None:
    if reason := why_not_plain(project):
        raise TracemartError(
            f"{reason}, so this dbt project could run any code, and it wasn't made here by "
            f"`tracemart init`. Nothing was run. {how_to_trust(project.root)}"
        )


def why_not_plain(project: UserProject) -> str | None:
    """Return why the project may be more than plain SQL, or None if it passes."""
    if project.other_packages:
        return f"{project.other_packages[0]} is another package"
    # The project's own file comes first, since it says where the others are.
    for file in (project.root / PROJECT_FILE, *project.files()):
        if not file.resolve().is_relative_to(project.root):
            return f"{file} lies outside the folder"
        if reason := _why_not_plain(file, project.root):
            return f"{file} {reason}"
    return None


def _why_not_plain(file: Path, root: Path) -> str | None:
    suffix = file.suffix.lower()
    if suffix == ".py":
        return "is Python"
    if suffix in (".csv", ""):
        return None
    try:
        text = decode_text(read_file(file), [])
        if suffix not in (".yml", ".yaml"):
            return next((f"uses {word!r} in Jinja" for word in _unlisted_jinja(text)), None)
        parse_yaml(text)  # Its limits keep the next line quick.
        data = yaml.safe_load(text)
    except (InputError, yaml.YAMLError, jinja2.TemplateSyntaxError) as error:
        return f"can't be checked ({error})"
    if file == root / PROFILES_FILE:
        return None if _is_starter_profile(data) else "differs from tracemart's own"
    if file == root / PROJECT_FILE and (others := data.keys() - _PROJECT_KEYS):
        return f"sets {min(map(str, others))!r}"
    return next((f"holds {value[:60]!r}" for value in _unlisted_texts(data)), None)


def _is_starter_profile(data: Any) -> bool:
    """Return whether these are the profiles that `init` writes, with any number of threads."""
    with suppress(TypeError, KeyError):
        threads = data["tracemart"]["outputs"]["duckdb"]["threads"]
        starter = starter_profiles()
        starter["tracemart"]["outputs"]["duckdb"]["threads"] = threads
        return type(threads) is int and data == starter
    return False


def _unlisted_jinja(text: str) -> Iterator[str]:
    """Yield the Jinja tokens that aren't on the allowlist."""
    tokens = [(kind, word) for _, kind, word in jinja2.Environment().lex(text) if word.strip()]
    words = ["", *(word for _, word in tokens), ""]
    for (kind, word), before, after in zip(tokens, words, words[2:], strict=False):
        if kind == "name":
            is_listed = word in _JINJA_NAMES or after == "=" or before == "snapshot"
        elif kind == "operator":
            # After anything else, a bracket would reach into an object.
            is_listed = word in _JINJA_OPERATORS and (word != "[" or before in ("=", "(", ","))
        elif kind in ("string", "comment"):
            is_listed = "{" not in word and "\\" not in word
        else:
            is_listed = kind != "raw_begin"
        if not is_listed:
            yield word[:60]


def _unlisted_texts(value: object, key: object = None) -> Iterator[str]:
    """Yield the YAML keys and values that aren't on the allowlist."""
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _unlisted_texts(name)
            yield from _unlisted_texts(member, name)
    elif isinstance(value, list):
        for member in value:
            yield from _unlisted_texts(member)
    elif not (_PLAIN_PROSE if key == "description" else _PLAIN_VALUE).fullmatch(str(value)):
        yield str(value)
