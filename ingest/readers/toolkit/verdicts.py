"""Decide whether a session is a success, the same way in any format."""

import re

from ...decode.values import as_float, as_text
from ...rows import Session, Warn

_PARTIAL_SCORE = (
    "The score is neither 0 nor 1, so its mean in score_summaries is not a success rate. On a "
    "scale up to 1, only full marks are a success, and on a longer one there are no verdicts. Set "
    "benchmarks.pass_score to choose the bar."
)

# tau-bench and tau2-bench allow a reward this much rounding.
_TOLERANCE = 1e-6
_WORDS = {
    **dict.fromkeys(("true", "yes", "pass", "passed", "success", "correct", "c"), True),
    **dict.fromkeys(("false", "no", "fail", "failed", "failure", "incorrect", "i"), False),
    **dict.fromkeys("✓✔✅", True),
    **dict.fromkeys(("wrong", *"✗✘❌"), False),
}
_INITIALS = {"Y": "yes", "N": "no", "T": "true", "F": "false"}
_MARKED = re.compile(
    r"([✓✔✅✗✘❌])|(passed|failed|correct|incorrect|yes|no)(?:[.!]$| answer$|(?<=failed):)"
)


def verdict_word(value: object) -> bool | None:
    # A mark may stand before the word, as in `✅ PASS`, and a reason after it, as in `failed: …`.
    text = str(value).strip().lower()
    if (verdict := _WORDS.get(text)) is None and (found := _MARKED.match(text)):
        return _WORDS.get(found[1] or found[2])
    return verdict


def stated_verdict(value: object) -> bool | None:
    """Return the verdict in 0, 1 or a word for pass or fail. A graded score gives None."""
    if (number := as_float(value)) is not None:
        return bool(number) if number in (0, 1) else None
    return verdict_word(_INITIALS.get(value.upper(), value) if isinstance(value, str) else value)


def set_verdict(session: Session, value: object, pass_score: float | None, warn: Warn) -> None:
    """Set a session's verdict from true or false, a word for either, or a score."""
    session.verdict = session.verdict_basis = session.score = None
    if (verdict := verdict_word(value)) is not None:
        session.verdict, session.verdict_basis = verdict, "attribute"
    elif (score := as_float(value)) is not None:
        set_score(session, score, "attribute", pass_score, warn)
    else:
        warn(
            f"The verdict '{(as_text(value) or '')[:40]}' is not true, false or a number, so it is "
            "unscored. Write one of those, or say where to find it with the setting traces.verdict."
        )


def set_score(
    session: Session, score: float, basis: str, pass_score: float | None, warn: Warn
) -> None:
    session.score, session.verdict_basis = score, basis
    session.verdict = score >= (1 if pass_score is None else pass_score) - _TOLERANCE
    # Under the default bar, a score that is no plain pass or fail may not mean what users expect.
    if pass_score is None and min(abs(score), abs(score - 1)) > _TOLERANCE:
        warn(_PARTIAL_SCORE)
