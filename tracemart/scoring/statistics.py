"""Significance tests and distributions that SQL lacks. SciPy is large and slow to import."""

import math
from collections.abc import Callable
from functools import lru_cache

from tracemart.formatting.numbers import ALPHA

_TINY = 1e-300


@lru_cache(maxsize=65536)
def sign_test_p(wins: int, losses: int) -> float:
    """Return the exact two-sided p-value. On tasks that only one run solved, it is McNemar's."""
    fewer, more = sorted((wins, losses))
    if more - fewer <= 1:
        return 1.0
    return 2 * _incomplete_beta(more, fewer + 1, 0.5, 0.5)


@lru_cache(maxsize=65536)
def smallest_significant_lead(disagreements: int) -> int:
    """Return the least lead, in tasks, that is significant with this many disagreements.

    Fewer than six can never be, so the answer is then the six that it would take.
    """
    total = max(disagreements, 6)
    # The lead is near 1.96 √n, so the search can start just below that.
    losses = min(total // 2, math.ceil((total - 1.9 * math.sqrt(total)) / 2))
    while sign_test_p(total - losses, losses) >= ALPHA:
        losses -= 1
    return total - 2 * losses


def t_test_p(t: float, degrees: float) -> float:
    """Return the two-sided p-value from Student's t distribution."""
    scale = degrees + t * t
    return _incomplete_beta(degrees / 2, 0.5, degrees / scale, t * t / scale)


@lru_cache(maxsize=4096)
def t_critical(degrees: float) -> float:
    """Return the t at which the two-sided p-value is 0.05, by Newton's method from below."""
    log_peak = math.lgamma((degrees + 1) / 2) - math.lgamma(degrees / 2)
    t = 1.9
    for _ in range(50):
        log_height = log_peak - (degrees + 1) / 2 * math.log1p(t * t / degrees)
        density = math.exp(log_height) / math.sqrt(degrees * math.pi)
        t += (step := (t_test_p(t, degrees) - ALPHA) / (2 * density))
        if abs(step) < 1e-9:
            break
    return t


@lru_cache(maxsize=65536)
def fisher_p(successes_a: int, trials_a: int, successes_b: int, trials_b: int) -> float:
    """Return Fisher's exact two-sided p-value: the chance of a table no likelier than this one."""
    total = successes_a + successes_b
    log_tables = _log_choose(trials_a + trials_b, total)

    def chance(count: int) -> float:
        ways = _log_choose(trials_a, count) + _log_choose(trials_b, total - count)
        return math.exp(ways - log_tables)

    seen = chance(successes_a) * (1 + 1e-7)
    counts = range(max(0, total - trials_b), min(total, trials_a) + 1)
    return min(1.0, sum(p for p in map(chance, counts) if p <= seen))


def newcombe_p(successes_a: int, trials_a: int, successes_b: int, trials_b: int) -> float:
    """Return the level at which Newcombe's interval just reaches 0, so that the two agree."""
    (low, low_n), (high, high_n) = sorted(
        [(successes_a / trials_a, trials_a), (successes_b / trials_b, trials_b)]
    )

    def excludes_zero(z: float) -> bool:
        margin = math.hypot(high - _wilson(high, high_n, -z), _wilson(low, low_n, z) - low)
        return high - low > margin

    if high == low:
        return 1.0
    return math.erfc(_bisect(excludes_zero, 0.0, 40.0) / math.sqrt(2))


# The functions that SQL may call, each under its own name and with the types of its annotations.
SQL_FUNCTIONS: tuple[Callable[..., float], ...] = (
    sign_test_p, smallest_significant_lead, t_test_p, t_critical, fisher_p, newcombe_p,
)  # fmt: skip


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _wilson(rate: float, n: int, z: float) -> float:
    spread = z * math.sqrt(rate * (1 - rate) / n + (z / (2 * n)) ** 2)
    return (rate + z * z / (2 * n) + spread) / (1 + z * z / n)


def _bisect(holds: Callable[[float], bool], low: float, high: float) -> float:
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return (low + high) / 2


def _incomplete_beta(a: float, b: float, x: float, one_minus_x: float) -> float:
    """Return the regularised I_x(a, b), by the continued fraction of DLMF 8.17.22."""
    if x == 0 or one_minus_x == 0:
        return x
    if x > (a + 1) / (a + b + 2):  # the fraction converges quickly only below this point
        return 1 - _incomplete_beta(b, a, one_minus_x, x)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    front = math.exp(a * math.log(x) + b * math.log(one_minus_x) - log_beta) / a
    fraction, above, below = 1.0, 1.0, 0.0
    for term in range(1, 1_000_000):
        m = term // 2
        numerator = -(a + m) * (a + b + m) if term % 2 else m * (b - m)
        coefficient = numerator * x / ((a + term - 1) * (a + term))
        below = 1 / (1 + coefficient * below or _TINY)
        above = 1 + coefficient / above or _TINY
        fraction *= above * below
        if abs(above * below - 1) < 1e-15:
            break
    return front / fraction
