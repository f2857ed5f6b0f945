"""Fill the placeholders in the `name` of a `runs` rule, such as `{1}` and `{agent}`."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase, translate
from functools import lru_cache

from ..decode.values import squash

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
# The models fill these, since only they know a trace's model and project.
_LEFT_TO_MODELS = ("model", "project")
# A `*` in brackets is no wildcard.
_GLOB_PART = re.compile(r"\*+|(?:\[!?+\]?+[^\]]*+\]|[^*])+")


def wildcard_count(glob: str) -> int:
    return _glob_pattern(glob).groups


def wildcard_texts(glob: str, name: str) -> tuple[str, ...] | None:
    """Return what each `*` stands for, the earlier ones as short as can be. None if no match."""
    # fnmatch rules out a name without backtracking.
    found = fnmatchcase(name, glob) and _glob_pattern(glob).fullmatch(name)
    if found:
        return found.groups()
    return () if name == glob else None


def pool_name(template: str, texts: tuple[str, ...], attributes: Mapping[str, str]) -> str:
    """Return the name with each placeholder filled, apart from those that have no value here."""
    if "{" not in template:
        return template
    values = {squash(name): value for name, value in attributes.items()}
    values |= {label: f"{{{label}}}" for label in _LEFT_TO_MODELS}
    values |= {str(number): text for number, text in enumerate(texts, 1)}
    return PLACEHOLDER.sub(lambda found: values.get(squash(found[1]), found[0]), template)


def names_labels(template: str) -> bool:
    """Return whether the name needs more than the path, so that a run may lack what it needs."""
    return not all(map(str.isdecimal, PLACEHOLDER.findall(template)))


@lru_cache(maxsize=256)
def _glob_pattern(glob: str) -> re.Pattern[str]:
    parts = (
        "(.*?)" if part[0] == "*" else translate(part).removesuffix(r"\Z")
        for part in _GLOB_PART.findall(glob)
    )
    return re.compile("".join(parts), re.DOTALL)
