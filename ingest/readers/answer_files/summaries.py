"""Read the summary that stands beside a table's rows, as totals to check ours against."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from ...decode.column_names import Rank, has_role, parts_of, words_of
from ...decode.record import Record
from ...decode.values import as_float, as_label
from ...rows import Measure, Total
from ...streaming.parts import Part
from ..toolkit.fields import Object, as_object
from ..toolkit.placeholders import is_blank
from ..toolkit.totals import total_of
from ..toolkit.verdicts import stated_verdict
from .columns.choice import Columns
from .columns.repeats import GROUP
from .columns.survey import flatten_row
from .details import score_name
from .groups import Table

_LABEL = re.compile(r"(?:grand_)?(total|average|avg|mean|overall)s?(?:_scores?)?")
_SECTION = re.compile(
    r"(?:\w+_)?(?:summary|metrics|stats|statistics|overall|aggregated?s?|totals?|averages?|means?"
    r"|scores|config|metadata|meta|info|results)"
)
_TASKS = "(?:tasks|questions|samples|examples|cases|test_cases|problems|items|queries|tests)"
_RIGHT = "(?:correct|passed|solved|resolved)"
_RATE = r"(?:_(?:percent|percentage|pct))?"
_MEASURES: dict[Measure, str] = {
    "accuracy": f"(?:(?:overall|total|final)_)?(?:accuracy|acc|pass_rate|{_RIGHT}_rate){_RATE}",
    "correct": f"(?:(?:num|n|total)_)?{_RIGHT}(?:_(?:count|answers|{_TASKS}))?",
    "answers": f"total|total_{_TASKS}|(?:num|n)_samples",
    "cost_usd": "total_cost(?:_usd)?",
    "total_tokens": "total_tokens",
}
_OF_ALL_ROWS = re.compile(f"{_SECTION.pattern}|{_MEASURES['accuracy']}|{_MEASURES['answers']}")
_MEAN = "(?:avg|average|mean|overall)"
_MOST_SUMMARY_ROWS = 3


def without_summary_rows(table: Table, part: Part) -> Table:
    """Move the rows at either end that sum the others up from the table to its summaries."""
    records, summaries = table.records, list(table.summaries)
    start, end = 0, len(records)
    while part.is_last and len(records) - _MOST_SUMMARY_ROWS < end > 1:
        if not (summary := _as_summary(records[end - 1].value, records[0].value)):
            break
        summaries.append((None, summary))
        end -= 1
    if (
        end > 1
        and not part.records_before
        and (first := _as_summary(records[0].value, records[1].value))
    ):
        summaries.append((None, first))
        start = 1
    return table._replace(records=records[start:end], summaries=summaries) if summaries else table


def _as_summary(written: object, neighbour: object) -> Object:
    """Return a row's figures by the names that a summary gives them, or none if it is a task's."""
    row = {name: value for name, value in as_object(written).items() if not is_blank(value)}
    texts = (name for name in row if name != "correct")
    if not row or any(
        has_role(n, "answer", "either", "truth", at_least=Rank.BARE_REPLY) for n in texts
    ):
        return {}
    usual = as_object(neighbour).keys()
    tasks = [name for name in usual if has_role(name, "task_id", "question", at_least=Rank.LIKELY)]
    (first_name, first), *others = row.items()
    if any(name in row and name != first_name for name in tasks):
        return {}
    label = words_of(as_label(first) or "")[:40]
    if all(_figure_in(value) is not None for _, value in others):
        if found := _LABEL.fullmatch(label):
            return {f"{found[1]}_{name}": value for name, value in others}
        if tasks and first_name not in tasks and has_role(label, "metric"):
            return {f"mean_{name}": value for name, value in others}
    has_own_keys = any(_OF_ALL_ROWS.fullmatch(words_of(name)) for name in row.keys() - usual)
    return row if has_own_keys and first_name not in tasks else {}


def _figure_in(value: object) -> object:
    """Return a number as it is written, without a percent sign, or None for any other value."""
    figure = value.rstrip("% ") if isinstance(value, str) else value
    return None if as_float(figure) is None else figure


def stated_totals(table: Table, columns: Columns, runs: Collection[str | None]) -> Iterator[Total]:
    """Yield each figure once. `runs` are the models or variants in the table, by their names."""
    totals: dict[object, Total] = {}
    for run, summary in table.summaries:
        names: dict[str, str] = {}
        for key, value in flatten_row(summary, names).items():
            if (figure := _figure_in(value)) is None:
                continue
            *parents, leaf = parts_of(names[key])
            named = next((parent for parent in parents if parent in runs), run)
            words = [words_of(name) for name in parents if name not in runs]
            own = [word for word in words if not _SECTION.fullmatch(word)]
            # A figure for the whole file says nothing of any one of several runs.
            if named in runs or (named is None and len(runs) == 1):
                for total in _totals_named("_".join((*own, words_of(leaf))), figure, columns):
                    part = named if len(runs) > 1 else None
                    place = (part, total.measure, total.score_name)
                    totals.setdefault(place, replace(total, part=part))
    yield from totals.values()


def gives_stated_totals(table: Table, records: list[Record], columns: Columns, key: str) -> bool:
    """Return whether a column, taken as the verdict, gives the counts and rates that are stated."""
    passes = defaultdict(list)
    for row in (as_object(row) for _, row in records):
        run = as_label(row.get(columns.key("model") or GROUP))
        passes[run].append(stated_verdict(row.get(key)) is True)

    def agrees(total: Total) -> bool:
        own = passes[total.part] if total.part else next(iter(passes.values()))
        computed = sum(own) if total.measure == "correct" else sum(own) / len(own)
        return abs(total.stated - computed) <= total.tolerance + 1e-9

    stated = stated_totals(table, Columns({}), list(passes))
    checks = [agrees(total) for total in stated if total.measure in ("correct", "accuracy")]
    return bool(checks) and all(checks)


def _totals_named(words: str, value: object, columns: Columns) -> Iterator[Total]:
    read = partial(total_of, written=value)
    verdict = words_of(columns.names.get(columns.key("verdict") or "", "correct"))
    for name in map(score_name, map(columns.names.__getitem__, columns.scores)):
        forms = "|".join({words_of(name), words_of(name.rpartition(".")[2])})
        if re.fullmatch(f"(?:{_MEAN}_)?(?:{forms})|(?:{forms})_{_MEAN}", words):
            # Beside a score of 0 or 1, its bare name is as likely a count as a mean.
            if re.search(_MEAN, words) or not (as_float(value) or 0.0).is_integer():
                yield from (replace(total, score_name=name) for total in read("mean_score"))
            return
    if re.fullmatch(f"{_MEAN}_{verdict}|{verdict}_rate{_RATE}", words):
        yield from read("accuracy")
    for measure, pattern in _MEASURES.items():
        is_in_rows = measure not in ("cost_usd", "total_tokens") or columns.keys[measure]
        if is_in_rows and re.fullmatch(pattern, words):
            yield from read(measure)
