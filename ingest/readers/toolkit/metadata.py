"""Turn the scalar metadata of a task, an answer, a session or a run into attributes to slice by."""

import re
from collections.abc import Container
from functools import lru_cache
from itertools import islice

from ...decode.values import as_text, squash
from ...limits import MAX_ATTRIBUTE_CHARACTERS, MAX_ATTRIBUTES
from .fields import as_object, flatten

_SECRET = re.compile(
    r"(api|access|secret|private)_?-?key|secret|passw(or)?d|authorization|credential|cookie"
    r"|(^|[._-]|auth|access|api)token$",
    re.IGNORECASE,
)
# A value under such a name is free text and no attribute, however short it happens to be.
_TEXT = re.compile(
    r"(^|[._ -])(question|query|prompt|instructions?|input|output|response|completion|content"
    r"|text|messages?|answer|prediction|reasoning|thoughts?|explanation|justification|comment"
    r"|error|traceback|result|summary|description|target|solution|patch|steps)$",
    re.IGNORECASE,
)


def attributes_in(fields: object, skipped: Container[str] = ()) -> dict[str, str]:
    """Return the short one-line values, nested ones as `a.b`, less the squashed keys `skipped`."""
    wanted = {
        key: value for key, value in as_object(fields).items() if squash(str(key)) not in skipped
    }
    found = (
        (name, text)
        for key, value in flatten(wanted).items()
        if (text := _scalar(value)) and (name := _attribute_name(key))
    )
    return dict(islice(found, MAX_ATTRIBUTES))


def _scalar(value: object) -> str | None:
    if isinstance(value, dict | list | tuple | bytes):
        return None
    text = (as_text(value) or "").strip()
    return text if len(text) <= MAX_ATTRIBUTE_CHARACTERS and "\n" not in text else None


@lru_cache(maxsize=4096)
def _attribute_name(key: str) -> str | None:
    is_text = _TEXT.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", key))
    return None if is_text or _SECRET.search(key) else key.removeprefix("metadata.")
