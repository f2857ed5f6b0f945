"""`match_trajectory` and `assert_trajectory`, for tests of an agent."""

from collections.abc import Mapping, Sequence
from typing import Literal

from ..reference import Call, InvalidReference, Reference, compile_document
from ..reference.errors import describe, suggest
from ..reference.steps import split_label
from .matcher import Matcher
from .result import TrajectoryMatch

ReferenceLike = Sequence[object] | Mapping[str, object]

_FAILURES = {
    "exact": "The path is not exactly a variant of the reference.",
    "in_order": "The path doesn't hold the reference's steps in order.",
    "any_order": "The path doesn't hold all of the reference's steps.",
}


def match_trajectory(path: Sequence[str | Call], reference: ReferenceLike) -> TrajectoryMatch:
    """Score a path of steps such as "Tool: search".

    The reference is a list in the structured form, or the mapping that a reference file holds. A
    mapping's `extract_types` filter the path too. Raises TracemartError for a reference that is
    invalid, or too hard to match exactly.
    """
    if isinstance(path, str):
        raise TypeError("The path must be a list of steps, such as ['Tool: search'].")
    kinds = [_kind_of(call) for call in path]
    if not isinstance(reference, Mapping):
        return Matcher(Reference.from_list(reference)).match(path)
    document = compile_document(reference)
    if document.default is None:
        message = "There are only 'tasks' here. Pass one task's list as the reference."
        raise InvalidReference((), message)
    kept = [call for call, kind in zip(path, kinds, strict=True) if kind in document.extract_types]
    return Matcher(document.default).match(kept)


def assert_trajectory(
    path: Sequence[str | Call],
    reference: ReferenceLike,
    mode: Literal["exact", "in_order", "any_order"] = "exact",
) -> None:
    """Raise an AssertionError that holds the diff, unless the path matches in this mode."""
    __tracebackhide__ = True  # pytest then points at the caller
    if mode not in _FAILURES:
        raise ValueError(f"Unknown mode {describe(mode)}. {suggest(mode, _FAILURES)}")
    match = match_trajectory(path, reference)
    if not getattr(match, f"{mode}_match"):
        raise AssertionError(f"{_FAILURES[mode]}\n{match.explain()}")


def _kind_of(call: object) -> str:
    text = call.step if isinstance(call, Call) else call
    if not isinstance(text, str) or ":" not in text:
        raise ValueError(
            f"The path holds {describe(text)}, which is not a step. Write its kind and its name, "
            "as in 'Tool: search' or Call('Tool: search', {'query': 'Oslo'})."
        )
    return split_label(text)[0]
