"""Normalise trace and span ids, so that a span has the same id in every format."""

import base64
import hashlib
import re
import unicodedata

from .placeholders import is_missing

NO_SPAN = "0" * 16
UNNAMED = "(unnamed)"
# The key of a trace's session is this prefix and the trace's id.
TRACE_KEY = "trace:"
_NO_TRACE = "0" * 32
_HEX_DIGITS = "0123456789abcdef"
_HEX = re.compile(r"(?:0x)?([0-9a-f]+)", re.IGNORECASE)
_BASE64 = re.compile(r"[\w+/-]{11}=|[\w+/-]{22}==", re.ASCII)
_SCIENTIFIC = re.compile(r"\d\.\d+e\+\d+", re.IGNORECASE)
_WORDS_FOR_NONE = frozenset({"", "none", "null", "nan", "<na>"})


def trace_id_of(value: object) -> str | None:
    """Return a trace id in its normal spelling. Raise ValueError if it is damaged."""
    found = _normalise(value, 32)
    if found == _NO_TRACE:
        raise ValueError("a trace id of zeros, which stands for no trace")
    return found


def trace_key_of(value: object) -> str | None:
    """Return the key of a trace's session, or None for a damaged id, which the models report."""
    try:
        trace_id = trace_id_of(value)
    except ValueError:
        return None
    return trace_id and TRACE_KEY + trace_id


def span_id_of(value: object) -> str | None:
    """Return a span id in its normal spelling. Raise ValueError if it is damaged."""
    return _normalise(value, 16)


def _normalise(value: object, digits: int) -> str | None:
    if isinstance(value, str) and len(value) == digits and not value.strip(_HEX_DIGITS):
        return value
    if is_missing(value):
        return None
    if isinstance(value, bytes):
        value = value.hex() if len(value) in (8, 16) else value.decode(errors="replace")
    if isinstance(value, str):
        return _from_text(value.strip(), digits)
    if isinstance(value, float):
        if not value.is_integer() or abs(value) > 2**53:
            raise ValueError(f"an id that was rounded to {value:.3g}")
        value = int(value)
    if type(value) is not int:
        raise ValueError("an id that is neither text nor a number")
    # Signed 64-bit columns hold half of all ids as negative numbers.
    return f"{value % 2**64 if value < 0 else value:0{digits}x}"


def _from_text(text: str, digits: int) -> str | None:
    if text.lower() in _WORDS_FOR_NONE:
        return None
    # Hex ids have 16 or 32 digits, so other long runs of decimal digits are integers as text.
    is_integer = text.isdecimal() and 16 < len(text) < 40 and len(text) != 32
    if is_integer and int(text) < 16**digits:
        return f"{int(text):0{digits}x}"
    if found := _HEX.fullmatch(text):
        return found[1].lower().zfill(digits)
    if _BASE64.fullmatch(text):
        return base64.urlsafe_b64decode(text).hex().zfill(digits)
    if _SCIENTIFIC.fullmatch(text):
        raise ValueError(f"an id that was rounded to {text}")
    return text


def id_from_question(question: str | None) -> str | None:
    if question is None:
        return None
    text = " ".join(unicodedata.normalize("NFC", question).split()).encode(errors="replace")
    return f"q-{hashlib.md5(text, usedforsecurity=False).hexdigest()[:12]}"
