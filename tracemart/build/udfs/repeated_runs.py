"""Find the runs that look like repeats of one experiment, and write the rules that pool them.

Each rule is tried on every run with the code that applies the setting, so that it pools no others.
"""

import glob
import json
import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tracemart.ingest import PLACEHOLDER, pool_name, wildcard_texts

from .repeat_marks import MARK, group_by_stem, have_one_model

# A problem's message is cut short at 600 characters.
_LONGEST_RULES = 400
_GROUPS_TRIED = 20
# Attributes that differ between repeats, and so are no part of a configuration.
_OF_ONE_REPEAT = re.compile(
    r"(?:seed|(?<![a-z])(?:trial|repeat|run|job|session|instance|host|process)(?:.?(?:id|name))?"
    r"|timestamp|date|ed.?at|(?:start|end).?time|dir|pid|uuid)$",
    re.IGNORECASE,
)


class RunFacts(NamedTuple):
    """What tells repeats from other runs. A label is None unless the files or settings state it."""

    run: str
    name_in_rules: str
    is_pooled: bool
    benchmark: str | None
    stated_model: str | None
    first_tasks: list[str] | None
    steady_names: list[str] | None
    steady_values: list[str] | None
    varying_names: list[str] | None

    @property
    def attributes(self) -> dict[str, str]:
        """The attributes that have one value throughout the run."""
        return dict(zip(self.steady_names or (), self.steady_values or (), strict=True))


@dataclass(frozen=True)
class Suggestion:
    runs: int
    pools: int
    rules: str


class _Rule(NamedTuple):
    match: str
    name: str

    def __str__(self) -> str:
        match, name = (json.dumps(text, ensure_ascii=False) for text in self)
        return f"{{match: {match}, name: {name}}}"


def suggest_pools(given: Iterator[RunFacts]) -> list[Suggestion]:
    """Return one suggestion with the fewest rules that were found, or none."""
    runs = sorted(given, key=lambda run: run.run)
    free = {run.run: run for run in runs if run.first_tasks and not run.is_pooled}
    labelled = {run.run for run in runs if run.stated_model or "agent" in run.attributes}
    stems = group_by_stem(free, labelled)
    groups = {
        frozenset(run.run for run in group): stem
        for stem, names in stems.items()
        for group in _repeats([free[name] for name in sorted(names)])
    }
    marked = {name for names in stems.values() for name in names}
    largest = sorted(groups, key=len, reverse=True)[:_GROUPS_TRIED]
    rules = dict.fromkeys(rule for group in largest for rule in _rules_for(groups[group]))
    pools = {rule: _pools_of(rule, runs, groups, marked) for rule in rules}
    gains = {rule: sum(pool in groups for pool in pools[rule].values()) for rule in rules}
    chosen: list[_Rule] = []
    pooled: dict[str, frozenset[str]] = {}
    for rule in sorted(rules, key=gains.__getitem__, reverse=True):
        taken = {name for pool in pooled.values() for name in pool}
        is_new = all(n not in pooled and taken.isdisjoint(p) for n, p in pools[rule].items())
        fits = not chosen or len(", ".join(map(str, [*chosen, rule]))) <= _LONGEST_RULES
        if gains[rule] and is_new and fits:
            chosen.append(rule)
            pooled |= pools[rule]
    if not (found := [pool for pool in pooled.values() if pool in groups]):
        return []
    text = f"runs: [{', '.join(map(str, chosen))}]"
    return [Suggestion(sum(map(len, found)), len(found), text)]


def _repeats(runs: list[RunFacts]) -> Iterator[list[RunFacts]]:
    """Yield the groups of these runs that have one benchmark, configuration, model and tasks."""
    varying = {name for run in runs for name in run.varying_names or ()}
    alike: dict[object, list[RunFacts]] = defaultdict(list)
    for run in runs:
        settings = frozenset(
            (name, value)
            for name, value in run.attributes.items()
            if name not in varying and not _OF_ONE_REPEAT.search(name)
        )
        alike[run.benchmark, settings].append(run)
    for members in alike.values():
        by_model: dict[str | None, list[RunFacts]] = defaultdict(list)
        is_one_model = have_one_model([run.stated_model for run in members])
        for run in members:
            by_model[None if is_one_model else run.stated_model].append(run)
        for group in by_model.values():
            tasks = [set(run.first_tasks or ()) for run in group]
            most = max(tasks, key=len)
            if len(group) > 1 and all(2 * len(own & most) > len(own) for own in tasks):
                yield group


def _rules_for(stem: str) -> Iterator[_Rule]:
    """Yield rules that may pool the runs named like this stem, the narrowest first."""

    def as_glob(text: str) -> str:
        return re.sub(f"{MARK}[^{MARK}]*{MARK}", "*", glob.escape(text))

    def as_name(text: str) -> str:
        plain = re.sub(rf"[-_. ]*(?:[a-z]*[-_= ]?{MARK}n{MARK}|{MARK}{MARK})", "", text, flags=re.I)
        return "/".join(filter(None, (part.strip("-_. ") for part in plain.split("/"))))

    match, name = as_glob(stem), as_name(stem) or "pooled"
    yield _Rule(match, name)
    parts = stem.split("/")
    marked = next(number for number, part in enumerate(parts) if MARK in part)
    # The part of the name that tells this group from others may be a wildcard too.
    for number, part in enumerate(parts):
        if (own := as_name(part)) and part.startswith(own) and abs(number - marked) <= 1:
            before = "".join(f"{folder}/" for folder in parts[:number])
            after = "/".join([part.removeprefix(own), *parts[number + 1 :]])
            place = f"{{{before.count(MARK) // 2 + 1}}}"
            yield _Rule(f"{as_glob(before)}*{as_glob(after)}", as_name(before + place + after))
    if 0 < marked == len(parts) - 1:
        above = "".join(f"{folder}/" for folder in parts[:-2])
        yield _Rule(f"{as_glob(above)}*/*", f"{above}{{1}}")
    yield _Rule(match, f"{name} ({{model}})")
    yield _Rule(match, f"{name} ({{agent}}, {{model}})")


def _pools_of(
    rule: _Rule, runs: list[RunFacts], groups: Container[frozenset[str]], marked: set[str]
) -> dict[str, frozenset[str]]:
    """Return the runs that the rule gives each name, or nothing if it touches other runs."""
    members: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        names = {_name_under(rule, run, text) for text in (run.run, run.name_in_rules)}
        if names == {None}:
            continue
        name = names.pop()
        if names or not name or PLACEHOLDER.search(name) or run.run not in marked:
            return {}
        members[name].add(run.run)
    pools = {name: frozenset(names) for name, names in members.items()}
    is_clean = all(len(pool) == 1 or pool in groups for pool in pools.values())
    return pools if is_clean and not any(run.run in pools for run in runs) else {}


def _name_under(rule: _Rule, run: RunFacts, text: str) -> str | None:
    if (texts := wildcard_texts(rule.match, text)) is None:
        return None
    name = pool_name(rule.name, texts, run.attributes)
    return name.replace("{model}", run.stated_model or "{model}")
