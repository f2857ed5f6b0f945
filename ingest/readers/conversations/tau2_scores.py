"""A tau2-bench simulation's reward, its parts, and each check that went into it."""

from collections.abc import Iterator

from ...decode.values import as_text
from ...rows import Score
from ..toolkit.fields import Object, as_object, find, objects_in
from ..toolkit.scores import scores_of

SOURCE = "tau2-bench"

# Each list of checks: the name of its scores, the key of its outcome, and that of what it checked.
_CHECKS = {
    "action_checks": ("action_check", "action_match", "action"),
    "env_assertions": ("env_assertion", "met", "env_assertion"),
    "nl_assertions": ("nl_assertion", "met", "nl_assertion"),
    "communicate_checks": ("communicate_check", "met", "info"),
}


def reward_scores(simulation: Object) -> Iterator[Score]:
    info = as_object(simulation.get("reward_info"))
    note = find(info, "info.note")
    yield from scores_of("reward", info.get("reward"), SOURCE, explanation=note)
    yield from scores_of("reward", as_object(info.get("reward_breakdown")), SOURCE)
    yield from scores_of("db_check", find(info, "db_check.db_match"), SOURCE)
    for key, (name, outcome, checked) in _CHECKS.items():
        for check in objects_in(info.get(key)):
            criterion, reason = _criterion(check.get(checked)), check.get("justification")
            yield from scores_of(
                name, check.get(outcome), SOURCE, criterion=criterion, explanation=reason
            )


def _criterion(checked: object) -> str | None:
    """An action or an assertion is written as the call that it stands for."""
    if isinstance(checked, dict):
        return f"{find(checked, 'name', 'func_name')}({as_text(checked.get('arguments') or {})})"
    return as_text(checked)
