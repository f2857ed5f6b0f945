"""What settings must satisfy beyond their types."""

import re
from collections.abc import Iterator
from dataclasses import fields

from tracemart.ingest import Location, Replacement, is_known_encoding, user_pattern

from .schema import CheckRule, Settings

Mistakes = Iterator[tuple[Location, str]]


def broken_rules(settings: Settings) -> Mistakes:
    for location, rule in _patterns(settings):
        try:
            setting = ".".join(part for part in location if isinstance(part, str))
            user_pattern(rule.pattern, setting).sub(rule.replace, "")
        except (re.error, IndexError, OverflowError, RecursionError) as error:
            yield location, f"Not a valid regular expression ({error}). Escape it with \\."
    for location, value, low, high in _bounded(settings):
        if not low <= value <= high:
            bounds = f"at least {low}" if high == float("inf") else f"from {low} to {high}"
            yield location, f"'{location[-1]}' should be {bounds}, not {value}."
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
    for index, check in enumerate(settings.checks):
        if mistake := _mistake_in_check(check):
            yield ("checks", index), mistake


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


def _bounded(settings: Settings) -> Iterator[tuple[Location, float, float, float]]:
    endless = float("inf")
    yield ("answers", "near_miss_similarity"), settings.answers.near_miss_similarity, 0, 1
    yield ("success", "min_files"), settings.success.min_files, 1, endless
    yield ("loops", "same_arguments"), settings.loops.same_arguments, 2, endless
    yield ("loops", "streak"), settings.loops.streak, 2, endless
    sample = settings.spark.detail.sessions_per_run
    yield ("spark", "detail", "sessions_per_run"), sample, 0, 2**31 - 1
    for name in settings.projects:
        minimum = settings.success_rule(name).min_files
        yield ("projects", name, "success", "min_files"), minimum, 1, endless
    for model, price in settings.prices.items():
        for item in fields(price):
            yield ("prices", model, item.name), getattr(price, item.name) or 0, 0, endless
    for index, check in enumerate(settings.checks):
        yield ("checks", index, "min_coverage"), check.min_coverage or 0, 0, 1
        yield ("checks", index, "max_drop"), check.max_drop or 0, 0, endless if check.score else 1
        yield ("checks", index, "max_increase"), check.max_increase or 0, 0, endless
    yield ("comparisons", "most_slices"), settings.comparisons.most_slices, 1, 1000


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
