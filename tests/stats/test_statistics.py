import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evoemo.stats.intervals import SHARE, Interval, bounded_mean, mean_interval, pooled_rate, rate_interval, roc_auc
from evoemo.stats.notation import format_interval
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


@given(st.lists(st.lists(st.integers(1, 30), min_size=1, max_size=3), min_size=2, max_size=12), st.booleans())
def test_an_interval_keeps_to_its_scale_and_is_never_a_point(turns, skewed):
    one = bounded_mean(turns, (1, 30), skewed=skewed)
    assert 1 <= one.low <= one.value <= one.high <= 30 and one.high - one.low > 1e-6


@given(st.lists(st.integers(0, 4), min_size=2, max_size=8))
def test_so_does_a_rate_across_seeds_and_it_is_no_surer_than_its_trials_allow(deals):
    one = pooled_rate([count / 4 for count in deals], 4 * len(deals))
    plain = stats.binomtest(sum(deals), 4 * len(deals)).proportion_ci(method="wilson")
    assert 0 <= one.low <= plain.low + 1e-9 and plain.high - 1e-9 <= one.high <= 1


@pytest.mark.parametrize("count", [2, 8, 80])
def test_equal_values_leave_room_for_the_share_that_they_could_have_missed(count):
    assert bounded_mean([[1.0]] * count, SHARE).low == pytest.approx(stats.binomtest(count, count).proportion_ci().low)
    assert roc_auc([1] * count, [0] * count).low < 1


def test_an_end_of_the_scale_that_a_value_has_passed_bounds_nothing():
    one = bounded_mean([[0.2], [1.3]], SHARE)
    assert one.low == 0 and one.high > 1.3


@pytest.mark.parametrize(("seeds", "listings", "rate"), [(2, 4, 0.85), (5, 4, 0.95), (5, 40, 0.6), (3, 20, 0.98)])
def test_a_rate_across_seeds_keeps_its_coverage_when_the_seeds_differ(seeds, listings, rate):
    rng = np.random.default_rng(0)
    samples = rng.binomial(listings, rng.beta(10 * rate, 10 * (1 - rate), (1000, seeds))) / listings
    assert np.mean([(one := pooled_rate(x.tolist(), seeds * listings)).low <= rate <= one.high for x in samples]) > 0.92


@pytest.mark.parametrize(
    ("figure", "form", "text"),
    [
        (Interval(0.0, 0.0, 0.0), "+.1%", "+0.0% (no spread)"),
        (Interval(0.998, 0.996, 1.0), ".0%", "99.8% (99.6–100.0)"),
        (Interval(2.01, 1.99, 2.03), ".1f", "2.01 (1.99–2.03)"),
        (Interval(0.5574, 0.557, 0.558), ".0%", "55.7% (55.7–55.8)"),
    ],
)
def test_no_interval_is_written_with_equal_ends(figure, form, text):
    assert format_interval(figure, form) == text
