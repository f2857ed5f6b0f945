"""Build sentences in which a count or a name knows the rows that it stands for.

The terminal and the report print only the words. The dashboard makes links of them.
"""

from collections.abc import Iterable, Mapping, Sequence
from string import Formatter
from typing import Literal, NamedTuple

from .text import one_line


class Mention(NamedTuple):
    """Words that stand for runs, a pair of runs, or those of the runs' rows that fit `filters`.

    `results` are a run's answers or its sessions, whichever it has more of.
    """

    words: str
    kind: Literal["runs", "pair", "sessions", "answers", "results", "flags"]
    runs: Sequence[str]
    filters: Mapping[str, str] = {}


Text = list[str | Mention]


def fill(template: str, /, **values: str | Mention | Text) -> Text:
    """Put the values in the template's braces. Users' text may be a value, never the template."""
    text: Text = []
    for words, name, _, _ in Formatter().parse(template):
        value = values[name] if name else []
        text += [words, *(value if isinstance(value, list) else [value])]
    return text


def joined(texts: Iterable[Text], between: str = " ") -> Text:
    """Join the texts that are not empty."""
    return [part for text in texts if text for part in (between, *text)][1:]


def listed(texts: Sequence[Text], most: int | None = None) -> Text:
    """Return a list such as `a, b and c`, or `a, b and 4 more`."""
    if most is not None and len(texts) > most + 1:
        texts = [*texts[:most], [f"{len(texts) - most:,} more"]]
    return joined([joined(texts[:-1], ", "), *texts[-1:]], " and ")


def plain(text: Text) -> str:
    return one_line("".join(part if isinstance(part, str) else part.words for part in text))
