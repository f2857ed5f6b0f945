"""Read and validate tracemart.yml, with errors that name the line."""

import difflib
import math
import re
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from tracemart.errors import TracemartError, read_file
from tracemart.ingest import (
    PLACEHOLDER,
    InputError,
    Location,
    Replacement,
    YamlDocument,
    decode_text,
    is_known_encoding,
    parse_yaml,
    user_pattern,
    wildcard_count,
)

from .schema import CheckRule, Settings

SETTINGS_FILE = "tracemart.yml"
OTHER_SETTINGS_FILE = "tracemart.yaml"

_MESSAGES = {
    "dataclass_type": "should be a mapping of keys to values",
    "dict_type": "should be a mapping of keys to values",
    "tuple_type": "should be a list",
    "missing": "is required here",
    "greater_than_equal": "should be at least {ge:.15g}, not {input}",
    "less_than_equal": "should be at most {le:.15g}, not {input}",
}


def settings_file(workspace: Path) -> Path | None:
    files = (workspace / name for name in (SETTINGS_FILE, OTHER_SETTINGS_FILE))
    return next((file for file in files if file.is_file()), None)


def load_settings(workspace: Path) -> Settings:
    if (file := settings_file(workspace)) is None:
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
        mistakes = list(_mistakes_beyond_schema(settings))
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
    if template := _MESSAGES.get(error["type"]):
        message = template.format(input=error["input"], **error.get("ctx", {}))
    else:
        message = error["msg"].removeprefix("Input ")
    return f"'{name}' {message}." if name else f"The file {message}."


def _mistakes_beyond_schema(settings: Settings) -> Iterator[tuple[Location, str]]:
    """Yield the location and the message of each mistake that pydantic doesn't check for."""
    if settings.workspace is not None and settings != Settings(workspace=settings.workspace):
        yield ("workspace",), f"Move the other settings to the {SETTINGS_FILE} of that workspace."
    for location, rule in _patterns(settings):
        try:
            setting = ".".join(part for part in location if isinstance(part, str))
            user_pattern(rule.pattern, setting).sub(rule.replace, "")
        except (re.error, IndexError, OverflowError, RecursionError) as error:
            yield location, f"Not a valid regular expression ({error}). Escape it with \\."
    for index, run_rule in enumerate(settings.runs):
        count = wildcard_count(run_rule.match)
        for number in filter(str.isdecimal, PLACEHOLDER.findall(run_rule.name or "")):
            if number not in map(str, range(1, count + 1)):
                message = f"{{{number}}} stands for no * of 'match', which has {count}."
                yield ("runs", index, "name"), message
    own_rules = {("projects", name): each.success for name, each in settings.projects.items()}
    for owner, success in [((), settings.success), *own_rules.items()]:
        if success and success.min_files < 1:
            message = f"'min_files' should be at least 1, not {success.min_files}."
            yield (*owner, "success", "min_files"), message
    if not re.fullmatch(r"[1-9]\d*(\.\d+)? ?[MGT]i?B", settings.memory_limit, re.IGNORECASE):
        yield ("memory_limit",), "'memory_limit' should be a size, such as 500MB or 4GB."
    if settings.encoding is not None and not is_known_encoding(settings.encoding):
        yield ("encoding",), "'encoding' should name an encoding, such as cp1251 or shift_jis."
    for key in ("inputs", "scratch", "output"):
        place = getattr(settings.spark, key)
        is_schema = key == "output" and re.fullmatch(r"\w+(\.\w+)?", place or "", re.ASCII)
        if place is not None and not is_schema and not re.match(r"/|\w+:/", place):
            others = ", or a schema such as lake.tracemart" if key == "output" else ""
            yield ("spark", key), f"'spark.{key}' should be an absolute path or a URI{others}."
    for name, scale in settings.scores.items():
        ends = [end for end in (scale.min, scale.max) if end is not None]
        if not all(map(math.isfinite, ends)):
            yield ("scores", name), "'min' and 'max' should be finite. Leave out an open end."
        elif len(ends) == 2 and ends[0] >= ends[1]:
            yield ("scores", name), "'min' should be below 'max'."
    for index, check in enumerate(settings.checks):
        if mistake := _mistake_in_check(check):
            yield ("checks", index), mistake
        if not check.score and (drop := check.max_drop or 0) > 1:
            yield ("checks", index, "max_drop"), f"'max_drop' should be from 0 to 1, not {drop}."


def _patterns(settings: Settings) -> Iterator[tuple[Location, Replacement]]:
    for index, rule in enumerate(settings.name_rules):
        yield ("name_rules", index), rule
    for index, rule in enumerate(settings.answers.replacements):
        yield ("answers", "replacements", index), rule
    for kind in ("error", "retry"):
        for index, pattern in enumerate(getattr(settings.markers, kind)):
            if pattern not in getattr(Settings.markers, kind):
                yield ("markers", kind, index), Replacement(pattern)
    for item in fields(settings.traces):
        if (lookup := getattr(settings.traces, item.name)) and lookup.path:
            yield ("traces", item.name, "path"), Replacement(lookup.path)


def _mistake_in_check(check: CheckRule) -> str | None:
    kinds = (check.metric, check.min_coverage, check.no_regression_against)
    if sum(kind is not None for kind in kinds) != 1:
        return "A check needs exactly one of 'metric', 'min_coverage' and 'no_regression_against'."
    limits = (check.score, check.max_drop, check.max_increase)
    if check.no_regression_against is None and any(limit is not None for limit in limits):
        return "'score', 'max_drop' and 'max_increase' go with 'no_regression_against'."
    if check.max_increase is not None and check.score is None:
        return "'max_increase' needs a 'score', such as total_tokens or cost_usd."
    has_bound = check.min is not None or check.max is not None
    if check.metric is None:
        return "'min', 'max' and 'where' go with 'metric'." if has_bound or check.where else None
    if check.metric.count(".") != 1:
        return "Write the metric as mart.column, such as answer_accuracy.accuracy."
    return None if has_bound else "A check on a metric needs 'min' or 'max'."
