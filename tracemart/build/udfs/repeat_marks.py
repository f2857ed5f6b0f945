"""Tell the parts of a run's name that number a repeat, and the spellings of one model."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable

# In a stem, two of these stand where the names differ. They have `n` between them after a word
# such as `seed`, which then belongs to the mark. No path can hold this character.
MARK = "\0"

_NUMBERED = re.compile(
    r"(?<![a-z])((?:run|seed|trial|rep|repeat|repetition|replicate|attempt|rollout)[-_= ]?)"
    r"\d+(?![a-z\d]|\.\d)",
    re.IGNORECASE,
)
# A date alone may be a model's version. Inspect AI ends a timed log's name with a random id.
_TIME = re.compile(
    r"(?<!\d)20\d\d-?\d\d-?\d\d[T_ -]{1,2}(?:\d{6}|\d\d[-:_]\d\d(?:[-:_]\d\d)?)"
    r"(?:Z|[-+]\d\d[-:]\d\d)?(?!\d)"
)
_RANDOM_ID = re.compile(r"(?<=_)[A-Za-z0-9]{22}$")
_LAST_NUMBER = re.compile(r"(.*?)[-_ ]?(\d{1,2})?", re.DOTALL)
_SETTING = re.compile(
    r"(?<![a-z])(?:v|ver|version|t|temp|temperature|k|n|shots?|steps?|epoch|iter|iteration|round"
    r"|ckpt|checkpoint|prompt|config|cfg|variant|exp|experiment|level|depth|agent|model)$|\d\.$",
    re.IGNORECASE,
)
_MODEL = re.compile(r"(?:.*/)?(.*?)(?:-0|-latest|[-@](\d{4}-?\d\d-?\d\d))?", re.DOTALL)


def group_by_stem(names: Iterable[str], labelled: Container[str]) -> dict[str, set[str]]:
    """Group the names by their stem, which is what they have apart from the marks of a repeat.

    A bare number at the end may be a model's or a setting's. So it is a mark only in the `labelled`
    runs, whose files state a model or an agent, and where at least three count up from 0 or 1.
    """
    stems: dict[str, set[str]] = defaultdict(set)
    counted: dict[str, dict[str, int]] = defaultdict(dict)
    for name in names:
        if (timed := _TIME.sub(MARK * 2, name)) != name:
            timed = _RANDOM_ID.sub(MARK * 2, timed)
        if (stem := _NUMBERED.sub(rf"\1{MARK}n{MARK}", timed)) != name:
            stems[stem].add(name)
        elif name in labelled and (found := _LAST_NUMBER.fullmatch(name)):
            counted[found[1]][name] = int(found[2] or 1)
    for start, numbers in counted.items():
        first, size = min(numbers.values()), len(numbers)
        counts_up = first <= 1 and sorted(numbers.values()) == list(range(first, first + size))
        if size >= 3 and counts_up and not _SETTING.search(start):
            stems[start + MARK * 2] = set(numbers)
    return stems


def have_one_model(models: list[str | None]) -> bool:
    """Return whether these are one model. A name without a date is taken for the dated one."""
    parts = [found.groups() for model in models if (found := _MODEL.fullmatch(model or ""))]
    names, dates = zip(*parts, strict=True)
    return len(set(names)) == 1 and len(set(filter(None, dates))) <= 1
