"""What counts as a success, the same in traces, conversations and benchmark logs."""

PARTIAL_SCORE = (
    "The score is neither 0 nor 1. Success means a score of at least 1, so the success rate is "
    "not the mean score. Set benchmarks.pass_score to move the bar."
)

# tau-bench and tau2-bench allow a reward this much rounding.
_TOLERANCE = 1e-6
_WORDS = {
    **dict.fromkeys(("true", "yes", "pass", "passed", "success", "correct", "c"), True),
    **dict.fromkeys(("false", "no", "fail", "failed", "failure", "incorrect", "i"), False),
}


def verdict_in(value: object) -> bool | None:
    """From true or false, or a word for either."""
    return _WORDS.get(str(value).strip().lower())


def passes(score: float, pass_score: float) -> bool:
    return score >= pass_score - _TOLERANCE


def is_partial(score: float, pass_score: float) -> bool:
    """Whether the default bar was applied to a score that is no plain pass or fail."""
    return pass_score == 1 and min(abs(score), abs(score - 1)) > _TOLERANCE
