"""Find the secrets in texts, and write a mask in the place of each.

RE2, through Arrow, does all the searching: it takes linear time, and one pass tells the few texts
that need a closer look from the rest.
"""

import hmac
import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from .rules import RULES, Rule

MASK_START = "[masked:"

_LETTERS_IN_MASK = 12
_MASK = re.compile(rf"{re.escape(MASK_START)}[A-Za-z]{{{_LETTERS_IN_MASK}}}\]")
_ANY_SIGN = "|".join(rule.sign for rule in RULES)
# No UTF-8 text holds this byte, so it can part a text into what a rule matched and the rest.
_SEPARATOR = b"\xff"


class Masked(NamedTuple):
    text: str
    masks: set[str]


@lru_cache(maxsize=4096)  # An agent prints the same keys in every session.
def mask_of(secret: str, key: bytes) -> str:
    """Return a secret's mask. Equal secrets get equal masks, so texts compare as they did.

    Scoring ignores case and punctuation, so the letters ignore them too, and only the letters' case
    tells such spellings apart. Without the `key`, a guess at a password can't be tried on its mask.
    """
    folded = re.sub(r"\\+[nrt]|[\W_]", "", secret.lower())
    letters, cases = (
        hmac.digest(key, text.encode(errors="replace"), "sha256")[:_LETTERS_IN_MASK]
        for text in (folded, f"exactly {secret}")
    )
    lower = (ascii_lowercase[number % 26] for number in letters)
    spelled = (letter.upper() if n % 2 else letter for letter, n in zip(lower, cases, strict=True))
    return f"{MASK_START}{''.join(spelled)}]"


def masked_like(text: str, other: str, key: str) -> str:
    """Return the mask that stands for all of `text` in `other`, or `text` if there is none.

    A password is known only by its context, so an answer may have it masked and its truth not.
    """
    wanted = mask_of(text.strip(), bytes.fromhex(key)).lower()
    return next((mask for mask in _MASK.findall(other) if mask.lower() == wanted), text)


def mask_texts(texts: Sequence[str], key: bytes) -> list[str]:
    masked = find_secrets(pa.array([t.encode(errors="replace") for t in texts], pa.binary()), key)
    return [masked[text].text if text in masked else text for text in texts]


def find_secrets(texts: pa.Array, key: bytes) -> dict[str, Masked]:
    """Return the masked form of each text that holds a secret. `texts` is binary, in UTF-8."""
    suspects = pc.unique(texts.filter(pc.match_substring_regex(texts, _ANY_SIGN)))
    current: list[bytes] = suspects.to_pylist()
    masks: list[set[str]] = [set() for _ in current]
    for rule in RULES if current else ():
        column = pa.array(current, pa.large_binary())
        places = pc.indices_nonzero(pc.match_substring_regex(column, rule.sign))
        marked = pc.replace_substring_regex(
            column.take(places),
            f"({rule.before})({rule.value})({rule.after})",
            _SEPARATOR.join([b"", rb"\1", rb"\2", rb"\3"]),
        )
        for place, text in zip(places.to_pylist(), marked.to_pylist(), strict=True):
            current[place] = _apply(rule, text, key, masks[place])
    results = zip(suspects, current, masks, strict=True)
    return {
        old.as_py().decode(): Masked(new.decode(), found) for old, new, found in results if found
    }


def _apply(rule: Rule, marked: bytes, key: bytes, masks: set[str]) -> bytes:
    """Return the text with a rule's secrets masked."""
    # After its start, `marked` has three parts for each match: before it, its value, the rest.
    parts = marked.split(_SEPARATOR)
    for place in range(2, len(parts), 3):
        before, value = (
            part.decode(errors="surrogateescape") for part in parts[place - 1 : place + 1]
        )
        if secret := rule.secret_in(before, value):
            masks.add(mask := mask_of(secret, key))
            parts[place] = (mask + value[len(secret) :]).encode(errors="surrogateescape")
    return b"".join(parts)
