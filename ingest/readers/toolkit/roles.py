"""Find a message's role, in any provider's or framework's dialect."""

import re
from functools import lru_cache

from .fields import Object, as_object, dig

WRAPPER_KEYS = ("message", "payload", "data", "kwargs")
_ROLES = {
    **dict.fromkeys(("assistant", "ai", "model", "tool-call"), "assistant"),
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("tool", "function", "ipython", "tool-response", "tool_response"), "tool"),
    **dict.fromkeys(("system", "developer"), "system"),
}


def unwrap(entry: object) -> Object:
    """Return the message inside a transcript line's or a serialiser's wrapper."""
    outer = entry if isinstance(entry, dict) else {}
    if not outer.get("role"):
        for key in filter(outer.get, WRAPPER_KEYS):
            inner = as_object(outer.get(key))
            if "role" in inner or ("type" in inner and inner["type"] != "constructor"):
                return inner
            if inner.get("type") == "constructor":
                return unwrap(inner)
            if "content" in inner:  # LangChain's `id` is the path of the message's class
                return {"type": dig(outer, "id.-1") or outer.get("type")} | inner
    return outer


def role_of(message: Object) -> str | None:
    """Return assistant, user, tool, system or None. Responses API items go by their type."""
    if role := message.get("role"):
        return _role_named(str(role))
    kind = str(message.get("type"))
    if kind.endswith("_call_output"):
        return "tool"
    if kind.endswith("_call"):
        return "assistant" if message.keys() & {"call_id", "id", "arguments"} else None
    if kind == "reasoning":
        return "assistant" if message.keys() & {"summary", "encrypted_content"} else None
    return _role_named(kind) if "content" in message else None


def is_item(message: Object) -> bool:
    """Return whether a message is a call or reasoning item of the Responses API."""
    return not message.get("role") and _role_named(str(message.get("type"))) is None


@lru_cache(maxsize=256)
def _role_named(word: str) -> str | None:
    """Return the role for a word, a class such as `AIMessageChunk`, or an enum's `Role.USER`."""
    return _ROLES.get(re.sub(r"^.*\.|message(chunk)?$", "", word.strip().lower()))
