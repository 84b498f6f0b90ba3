"""The thresholds keep their rates, by simulation."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

from vnfake.training.thresholds import MISSES, HeldOutScores, Thresholds


def one_outlet(real, fake):
    return HeldOutScores(real, fake, np.zeros(len(real), int))


def rates(count, rate, apart=1.0):
    """The mean true rates of false alarms and of misses, over many sets of ``count`` labels."""
    rng, found = np.random.default_rng(0), []
    for _ in range(1500):
        scores = one_outlet(*(expit(rng.normal(mean, 1, count)) for mean in (-apart, apart)))
        real_up_to, fake_above = scores.thresholds(rate)
        assert real_up_to < fake_above
        found.append(
            (
                stats.norm.sf(logit(fake_above) + apart),
                stats.norm.cdf(logit(max(real_up_to, 0)) - apart),
            )
        )
    return np.mean(found, axis=0)


@pytest.mark.parametrize("count, rate", [(49, 0.02), (199, 0.02), (99, 0.1)])
def test_enough_labels_give_the_rate(count, rate):
    false_alarms, misses = rates(count, rate)
    assert false_alarms == pytest.approx(rate, rel=0.1) and misses <= MISSES * 1.05


@pytest.mark.parametrize("count", [1, 3, 13, 48])
def test_too_few_labels_give_a_stricter_rule(count):
    false_alarms, misses = rates(count, 0.02)
    assert false_alarms < 0.015 and misses < MISSES


def test_classes_that_lie_far_apart_are_divided_at_one_half():
    scores = one_outlet(np.linspace(0.01, 0.2, 100), np.linspace(0.8, 0.99, 100))
    assert scores.thresholds() == (0.4999, 0.5)


def test_what_to_expect_worked_out_by_hand():
    real, fake = np.arange(1, 100) / 200, np.arange(1, 11) / 11  # fake starts above 0.49
    expect = one_outlet(real, fake).expectation(99, 10)
    assert (expect.caught, expect.false_alarms) == pytest.approx((0.5, 2 / 100))
    assert (expect.real_labels_needed, expect.fake_labels_needed) == (0, 9)


def test_fixed_thresholds_ask_more_of_real_where_fakes_are_rare():
    assert [Thresholds.fixed(share).real_up_to for share in (0.125, 0.9)] == [round(3 / 52, 4), 0.3]


def test_the_rate_holds_for_a_large_outlet_that_scores_high():
    real, outlets = (
        np.r_[np.linspace(0, 0.3, 1800), np.linspace(0.5, 0.7, 200)],
        np.arange(2000) // 1800,
    )
    fake_above = HeldOutScores(real, np.linspace(0, 1, 50), outlets).thresholds().fake_above
    assert 0.01 < np.mean(real[1800:] > fake_above) <= 0.02
