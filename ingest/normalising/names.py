"""Clean span names of ids and other noise, so that paths of different sessions compare."""

import re
from collections.abc import Callable
from functools import lru_cache

from ..options import Replacement
from .patterns import UserPattern

_BUILT_IN_RULES = (
    Replacement(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", "*"),
    Replacement(r"\s*\.(?:_execute_core|_use)$"),
)


@lru_cache(maxsize=8)
def name_cleaner(user_rules: tuple[Replacement, ...]) -> Callable[[str], str]:
    rules: list[tuple[re.Pattern[str] | UserPattern, str]] = [
        *((re.compile(rule.pattern), rule.replace) for rule in _BUILT_IN_RULES),
        *((UserPattern(rule.pattern, "name_rules"), rule.replace) for rule in user_rules),
    ]

    @lru_cache(maxsize=4096)
    def clean(name: str) -> str:
        for pattern, replacement in rules:
            name = pattern.sub(replacement, name)
        return name.strip()

    return clean
