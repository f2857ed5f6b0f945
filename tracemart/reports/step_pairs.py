"""Line up two sessions' steps, and find the success whose steps are nearest to a failure's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from tracemart.formatting.calls import command_of
from tracemart.scoring.findings.arguments import as_json, comparable_arguments
from tracemart.warehouse.reader import Connection, Row, fetch_rows

# The steps by which two sessions are compared: calls of tools, and whatever else is below the root.
_IS_COMPARED = "kind != 'LLM' and not repeats_parent and (depth > 0 or kind = 'TOOL')"
COMPARED_STEPS = (
    f"from fct_spans where session_id = $session_id and {_IS_COMPARED} order by position"
)
_MOST_CANDIDATES = 20

# The places of two steps that belong on one line. A step without a counterpart has None beside it.
Pair = tuple[int | None, int | None]


class Step(NamedTuple):
    """What is compared of a call or a message. Those of one `name` and `program` may be paired."""

    name: str
    program: str | None
    arguments: str
    is_failed: bool


def step_of(span: Row) -> Step:
    # A long command would pass for free text, which equals any other.
    command = command_of(span)
    arguments = (
        as_json({"command": command}) if command else comparable_arguments(span["arguments"] or "")
    )
    return Step(f"{span['kind']}: {span['name']}", span["program"], arguments, span["is_failed"])


def length_alike(a: Sequence[object], b: Sequence[object]) -> int:
    return next((n for n, (x, y) in enumerate(zip_longest(a, b)) if x != y), len(a))


def line_up(a: Sequence[Step], b: Sequence[Step]) -> list[Pair]:
    """Pair the steps that are equal, and between those the calls of one tool.

    A call that worked is never paired with one that failed and was later made good.
    """
    same = length_alike(a, b)
    rest = _pairs(
        range(same, len(a)), range(same, len(b)), list(zip(_keys(a), _keys(b), strict=True))
    )
    return [*((place, place) for place in range(same)), *rest]


_Key = Callable[[int], Hashable]


def _keys(steps: Sequence[Step]) -> list[_Key]:
    """Return what the step at a place is paired by, from the strictest key to the loosest."""
    last_success = {step[:2]: place for place, step in enumerate(steps) if not step.is_failed}

    def tool_unless_made_good(place: int) -> Hashable:
        tool = steps[place][:2]
        return object() if steps[place].is_failed and last_success.get(tool, -1) > place else tool

    return [steps.__getitem__, lambda n: steps[n]._replace(arguments=""), tool_unless_made_good]


def _pairs(a: range, b: range, keys: Sequence[tuple[_Key, _Key]]) -> Iterator[Pair]:
    if not (a and b and keys):
        yield from ((place, None) for place in a)
        yield from ((None, place) for place in b)
        return
    (left, right), *looser = keys
    matcher = SequenceMatcher(None, list(map(left, a)), list(map(right, b)), autojunk=False)
    for change, i, i_end, j, j_end in matcher.get_opcodes():
        if change == "equal":
            yield from zip(a[i:i_end], b[j:j_end], strict=True)
        else:
            yield from _pairs(a[i:i_end], b[j:j_end], looser)


def nearest_success(connection: Connection, session: Row, candidates: list[str]) -> str | None:
    """Return the id of the candidate whose steps differ least from the session's, if any."""
    if len(candidates) < 2:
        return next(iter(candidates), None)
    ids = [session["session_id"], *candidates]
    query = f"""
        select session_id, kind, name, program, arguments, is_failed from fct_spans
        where session_id in ({", ".join("?" * len(ids))}) and {_IS_COMPARED} and not is_failed
    """
    # A call of the right tool with other arguments is nearer than a call of another tool.
    steps: defaultdict[str, Counter[Hashable]] = defaultdict(Counter)
    for span in fetch_rows(connection, query, ids):
        step = step_of(span)
        steps[span["session_id"]].update([step, step.name])
    own = steps[session["session_id"]]
    return min(candidates, key=lambda other: ((own - steps[other]) + (steps[other] - own)).total())


def candidate_successes(connection: Connection, session: Row, explained: Row) -> list[str]:
    """Return some successes of the session's task, or else of its project, its own run's first.

    The build has chosen one already, unless it had expected actions to compare with.
    """
    if explained.get("compared_with") != "expected" or session["counted_success"] is not False:
        return [peer] if (peer := explained.get("peer_session_id")) else []
    # In another run, the same id may name a task that was edited, or quite another one.
    same_task = """
        dataset is not distinct from $dataset and task_id = $task_id and run not in (
            with tries as (from comparison_inputs where dataset = $dataset and task_id = $task_id)
            select other.run from tries as other join tries as own using (basis)
            where own.run = $run and other.run != $run
                and (own.is_doubtful or other.is_doubtful or own.goal_digest != other.goal_digest)
        )
    """
    has_task = session["task_id"] is not None
    query = f"""
        select session_id from fct_sessions
        where counted_success and has_trace
            and {same_task if has_task else "project = $project and task_id is null"}
        order by run != $run, run, trial, session_id limit {_MOST_CANDIDATES}
    """
    names = ("run", "dataset", "task_id") if has_task else ("run", "project")
    rows = fetch_rows(connection, query, {name: session[name] for name in names})
    return [row["session_id"] for row in rows]
