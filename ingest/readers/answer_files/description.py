"""Say how a table was understood, and what the settings could decide."""

import json
import re
from collections.abc import Iterator

from ...decode.column_names import Rank
from ...rows import Problem, Recurrence, Severity
from ...source import Source
from .columns.choice import NO_COLUMN, Columns
from .columns.figures import USAGE_FIELDS
from .details import score_name
from .groups import Table

_FIELDS = (
    *("task_id", "question", "model", "variant", "trial", "answer", "truth", "verdict"),
    *USAGE_FIELDS,
)
_SCORES_NAMED = 8
_PLAIN = re.compile(r"[A-Za-z][\w./ -]*\w")
_YAML_WORDS = ("true", "false", "yes", "no", "on", "off", "null")


def describe_columns(columns: Columns, table: Table) -> str:
    """Return a line such as `question = prompt, answer = response`, with the settings' words."""
    named = {field: [columns.names[key] for key in columns.keys[field]] for field in _FIELDS}
    if columns.keys["id_prefix"] and named["task_id"]:
        prefixes = [columns.names[key] for key in columns.keys["id_prefix"]]
        named["task_id"] = ["/".join((*prefixes, named["task_id"][0]))]
    if len(named["variant"]) > 1:
        named["variant"] = [" and ".join(named["variant"])]
    if not named["task_id"] and table.is_one_task and columns.rank("question") > Rank.USUAL:
        named["task_id"] = ["(file name)"]
    elif not columns.has_task:
        named["task_id"] = ["(row number)"]
    if table.is_wide:
        named["model"] = ["(the columns' names)"]
    parts = [f"{field} = {' or '.join(names)}" for field, names in named.items() if names]
    is_only_truth = columns.contents == "truth" and not columns.has_outcomes
    if columns.scores and not is_only_truth:
        scores = [score_name(columns.names[key]) for key in columns.scores]
        more = len(scores) - _SCORES_NAMED
        parts.append(
            f"scores = {', '.join(scores[:_SCORES_NAMED])}{f' and {more} more' if more > 0 else ''}"
        )
    return ", ".join(parts)


def doubts_of(source: Source, columns: Columns, is_one_task: bool) -> Iterator[Problem]:
    """Yield a problem for each doubt. It is a warning unless the table's own verdicts decide."""
    files = f"{source.folder}/*".lstrip("/") if is_one_task else source.path
    for statement, alternatives in columns.doubts:
        lines = [_setting(files, keys) for keys in alternatives]
        advice = (
            f" To choose, put one of these in tracemart.yml: {' or '.join(lines)}" if lines else ""
        )
        is_harmless = columns.keys["verdict"] or any("seconds" in keys for keys in alternatives)
        severity: Severity = "info" if is_harmless else "warning"
        yield Problem(statement + advice, None, severity, Recurrence(statement))
    for glob, keys in source.options.tables.items():
        for field, name in keys.by_field.items() if glob == source.path else ():
            if name.casefold() != NO_COLUMN and field not in columns.chosen:
                message = (
                    f"The setting tables names '{name}' as the {field}, but the file has only "
                    f"{', '.join(list(columns.names.values())[:12])}. Check the spelling."
                )
                yield Problem(message, None, "warning", Recurrence(field))


def _setting(glob: str, keys: dict[str, str]) -> str:
    chosen = ", ".join(f"{field}: {_scalar(name)}" for field, name in keys.items())
    return f"`tables: {{{_scalar(glob)}: {{{chosen}}}}}`"


def _scalar(text: str) -> str:
    is_plain = _PLAIN.fullmatch(text) and text.lower() not in _YAML_WORDS
    return text if is_plain else json.dumps(text, ensure_ascii=False)
