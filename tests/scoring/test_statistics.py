import random

import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

from tracemart.scoring import statistics

RANDOM = random.Random(1)
COUNTS = [(a, b) for a in range(12) for b in range(12) if a + b]
COUNTS += [(50_300, 49_700), (52_000, 48_000), (1000, 3), (500_900, 499_100)]


def test_the_sign_test_equals_scipys_at_any_size():
    for wins, losses in COUNTS:
        expected = stats.binomtest(wins, wins + losses).pvalue
        assert statistics.sign_test_p(wins, losses) == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize("total", [*range(6, 60), 1000, 100_000])
def test_the_smallest_lead_is_the_first_significant_one(total):
    wins = (total + statistics.smallest_significant_lead(total)) // 2
    assert stats.binomtest(wins, total).pvalue < 0.05 <= stats.binomtest(wins - 1, total).pvalue


@pytest.mark.parametrize("degrees", [1, 1.37, 2, 5, 49, 1000, 99_999])
def test_students_t_equals_scipys(degrees):
    assert statistics.t_critical(degrees) == pytest.approx(stats.t.ppf(0.975, degrees), rel=1e-9)
    for t in (0, 1e-4, -0.7, 1.96, 8, 30):
        expected = 2 * stats.t.sf(abs(t), degrees)
        assert statistics.t_test_p(t, degrees) == pytest.approx(expected, rel=1e-8, abs=0)


def test_newcombes_interval_touches_zero_at_our_p_value():
    for _ in range(50):
        n_a, n_b = RANDOM.randint(2, 40), RANDOM.randint(2, 40)
        a, b = RANDOM.randint(0, n_a), RANDOM.randint(0, n_b)
        p = statistics.newcombe_p(a, n_a, b, n_b)
        if a * n_b == b * n_a:
            assert p == 1
        else:
            ends = confint_proportions_2indep(a, n_a, b, n_b, method="newcomb", alpha=p)
            assert min(map(abs, ends)) < 1e-9


def test_fishers_test_equals_scipys():
    for _ in range(200):
        n_a, n_b = RANDOM.randint(1, 30), RANDOM.choice([1, 7, 30, 2000])
        a, b = RANDOM.randint(0, n_a), RANDOM.randint(0, n_b)
        expected = stats.fisher_exact([[a, n_a - a], [b, n_b - b]]).pvalue
        assert statistics.fisher_p(a, n_a, b, n_b) == pytest.approx(expected, rel=1e-8)
