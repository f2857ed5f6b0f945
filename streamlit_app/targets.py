"""Link each count to the list of exactly the rows that it counts."""

from collections.abc import Callable, Mapping

from tracemart.warehouse.reader import Row

from .marts import Marts
from .scope import Scope

Target = Callable[[Row], tuple[str, Mapping[str, object]]]

# Stands in a link for a value that is missing, since a key without a value would narrow nothing.
NONE = "(none)"


def to(page: str, *keys: str, scope: Scope | None = None, **fixed: object) -> Target:
    """Return a link to a page, for a row's run or else the scope's, filtered by its `keys`."""

    def target(row: Row) -> tuple[str, Mapping[str, object]]:
        runs = scope.selection if scope and "run" not in row else {"run": row["run"]}
        return page, runs | {
            key: NONE if row[key] in (None, "") else row[key] for key in keys
        } | fixed

    return target


def sessions(*keys: str, scope: Scope | None = None, **fixed: object) -> Target:
    return to("session", *keys, scope=scope, **fixed)


def spans(*keys: str, scope: Scope | None = None, **fixed: object) -> Target:
    return to("spans", *keys, scope=scope, **fixed)


def answers(*keys: str, scope: Scope | None = None, **fixed: object) -> Target:
    return to("answers", *keys, scope=scope, first="answers", **fixed)


def subjects(marts: Marts, *keys: str, only_successes: bool = False, **fixed: object) -> Target:
    """Return a link to the run's answers, or to its sessions unless it has more answers."""

    def target(row: Row) -> tuple[str, Mapping[str, object]]:
        run = marts.runs[row["run"]]
        listed, show = (answers, "right") if run.answers > run.sessions else (sessions, "succeeded")
        page, selection = listed(*keys)(row)
        return page, {**selection, "show": show if only_successes else None, **fixed}

    return target
