"""Tell spans from the rows of other files, which may carry a span's fields as well."""

from collections.abc import Mapping
from typing import Any

from ...decode.column_names import ANSWER_KEYS, TRUTH_KEYS
from ...decode.values import squash

_KEYS_OF_OTHER_FILES = frozenset(
    map(squash, (*ANSWER_KEYS, *TRUTH_KEYS, "answer", "final_answer", "messages", "role"))
)


def is_answer_or_chat(fields: Mapping[str, Any]) -> bool:
    """Return whether these squashed fields are those of an answer, a truth or a chat."""
    return not _KEYS_OF_OTHER_FILES.isdisjoint(fields)
