import numpy as np
import pytest
from scipy import stats

from evoemo.stats.intervals import Interval, mean_interval, rate_interval
from evoemo.stats.significance import adjust_p, paired_p, pairs_needed

VALUES = [0.1, 0.4, -0.2, 0.3, 0.5]


def test_single_values_give_the_plain_t_interval_and_copies_add_no_certainty():
    expected = tuple(stats.ttest_1samp(VALUES, 0).confidence_interval())
    for copies in (1, 10):
        interval = mean_interval([value] * copies for value in VALUES)
        assert (interval.low, interval.high) == pytest.approx(expected)


@pytest.mark.parametrize(("failures", "plain_is_enough"), [(0, True), (0.08, False)])
def test_an_interval_for_rewards_keeps_its_coverage_when_a_few_deals_fail(failures, plain_is_enough):
    rng = np.random.default_rng(0)
    samples = rng.normal(0, 0.05, (3000, 40)) - 0.3 * (rng.random((3000, 40)) < failures)

    def coverage(skewed):
        intervals = (mean_interval(sample[:, None].tolist(), skewed=skewed) for sample in samples)
        return np.mean([one.low <= -0.3 * failures <= one.high for one in intervals])

    assert (0.94 <= coverage(True) <= 0.97, coverage(False) >= 0.94) == (True, plain_is_enough)


def test_too_little_data_gives_no_interval_and_no_significance():
    assert (mean_interval([]), mean_interval([[1, 3]])) == (Interval(None), Interval(2))
    assert [paired_p(gaps) for gaps in ([], [5], [0, 0, 0], [1, 1, 1])] == [1, 1, 1, 0.25]


@pytest.mark.parametrize("deals", [0, 7, 20])
def test_rates_have_wilsons_interval(deals):
    interval = rate_interval([index < deals] for index in range(20))
    assert (interval.low, interval.high) == pytest.approx(stats.binomtest(deals, 20).proportion_ci(method="wilson"))


def test_corrections_match_examples_worked_on_paper():
    assert adjust_p([0.04, 0.01, 0.03, 0.6], "holm") == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert adjust_p([0.04, 0.01, 0.03, 0.6], "bonferroni") == pytest.approx([0.16, 0.04, 0.12, 1])


def test_the_advised_number_of_scenarios_has_the_promised_power():
    seen = [-0.8, 1.2] * 10
    samples = np.random.default_rng(0).normal(0.2, np.std(seen, ddof=1), (2000, pairs_needed(seen, 9)))
    assert 0.77 < np.mean(stats.ttest_1samp(samples, 0, axis=1).pvalue < 0.05 / 9) < 0.86
