"""Where a score becomes a verdict, at a known rate of error.

A false alarm is a real article that is called fake. ``fake`` starts above the score that only a
chosen share of the real labels reached while they were hidden from the model. ``real`` ends below
the like score of the fake labels. This is split conformal prediction (Vovk et al., 2005): the
rates hold for text like the labelled text, whatever the model and the share of fakes.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit, stdtrit

FALSE_ALARMS = 0.02  # the share of real articles that may be called fake
MISSES = 0.05  # the share of fake articles that may be called real
LARGE_OUTLET = 0.05  # of the real labels. The rate must hold for each, and for the rest together
DECIMALS = 4  # of a probability, as it is shown and compared
FEWEST_LABELS = 3  # of a class; with fewer, the other verdict is never given

# For a run with no held-out scores: the paper's model, and runs of format 1.
FIXED_FAKE_ABOVE = 0.8999
FIXED_REAL_UP_TO = 0.3

_EDGE = 1e-9  # keeps log-odds finite


class Thresholds(NamedTuple):
    """A p(fake) up to ``real_up_to`` reads as real, and one above ``fake_above`` as fake."""

    real_up_to: float
    fake_above: float

    @classmethod
    def fixed(cls, fake_share: float) -> Self:
        """Thresholds that promise no rate. Where few labels are fake, ``real`` takes a lower score.

        The article itself has to lower the odds as far as from even to ``FIXED_REAL_UP_TO``.
        """
        real_up_to = expit(logit(FIXED_REAL_UP_TO) + min(logit(fake_share), 0))
        return cls(round(float(real_up_to), DECIMALS), FIXED_FAKE_ABOVE)


@dataclass(frozen=True)
class Expectation:
    """What the verdicts did to the labelled articles while each was hidden.

    Attributes
    ----------
    caught : float
        The share of the fakes that were called fake.
    missed, false_alarms : float
        The most to expect of fakes called real, and of real articles called fake. These scores set
        the thresholds, so each counts one more error than it saw.
    unsure : float
        The share of all that got neither verdict.
    real_labels_needed, fake_labels_needed : int
        How many more checked labels it takes to promise the rates.
    """

    caught: float
    missed: float
    false_alarms: float
    unsure: float
    real_labels_needed: int
    fake_labels_needed: int


@dataclass(frozen=True)
class HeldOutScores:
    """p(fake) of the real and of the fake labels, each from a fit that did not see it.

    ``outlets`` has a number for the outlet of each real label.
    """

    real: np.ndarray
    fake: np.ndarray
    outlets: np.ndarray

    def __post_init__(self) -> None:
        for scores in (self.real, self.fake):
            if scores.ndim != 1 or not ((scores >= 0) & (scores <= 1)).all():
                raise ValueError("the held-out scores are not probabilities")
        if self.outlets.shape != self.real.shape:
            raise ValueError("the held-out scores and their outlets differ in size")

    @classmethod
    def of(cls, p_fake: np.ndarray, y: np.ndarray, outlets: np.ndarray) -> Self:
        """Divide ``p_fake`` by the labels ``y``. All have shape (n_labels,). NaN is left out."""
        real, fake = ((y == label) & ~np.isnan(p_fake) for label in (0, 1))
        return cls(p_fake[real], p_fake[fake], np.unique(outlets[real], return_inverse=True)[1])

    def thresholds(self, false_alarms: float = FALSE_ALARMS) -> Thresholds:
        """The thresholds at this rate of false alarms, and at ``MISSES``."""
        if not 0 < false_alarms < 1:
            raise ValueError(f"false_alarms must be between 0 and 1, not {false_alarms}")
        fake_above = _upper_limit(self.real, false_alarms)
        _, outlets, sizes = np.unique(self.outlets, return_inverse=True, return_counts=True)
        outlets[sizes[outlets] < LARGE_OUTLET * len(outlets)] = -1  # the small ones count as one
        for outlet in np.unique(outlets):
            fake_above = max(fake_above, _quantile(self.real[outlets == outlet], false_alarms))
        real_below = 1 - _upper_limit(1 - self.fake, MISSES)
        if real_below > fake_above:  # both rates hold anywhere between, so take the likelier class
            real_below = fake_above = min(max(0.5, fake_above), real_below)
        step = 10**DECIMALS
        real_up_to = (math.ceil(real_below * step) - 1) / step
        return Thresholds(real_up_to, math.ceil(fake_above * step) / step)

    def expectation(self, real_labels: int, fake_labels: int) -> Expectation:
        """What to expect of the verdicts at the default rates, given so many checked labels."""
        real_up_to, fake_above = self.thresholds()
        both = np.concatenate([self.real, self.fake])
        return Expectation(
            caught=_share(self.fake > fake_above),
            missed=_error_rate(self.fake <= real_up_to) if real_up_to >= 0 else 0.0,
            false_alarms=_error_rate(self.real > fake_above) if fake_above < 1 else 0.0,
            unsure=1 - _share((both <= real_up_to) | (both > fake_above)),
            real_labels_needed=max(labels_to_promise(FALSE_ALARMS) - real_labels, 0),
            fake_labels_needed=max(labels_to_promise(MISSES) - fake_labels, 0),
        )


def labels_to_promise(rate: float) -> int:
    """The fewest labels of a class that can show an error rate as low as ``rate``."""
    return math.ceil(1 / rate) - 1


def _upper_limit(scores: np.ndarray, rate: float) -> float:
    """The probability that a new score of the same kind passes at most at ``rate``.

    Too few scores cannot show that. The limit is then above them all, and above a normal
    prediction bound on their log-odds at half the rate.
    """
    count = len(scores)
    if count >= labels_to_promise(rate):
        return _quantile(scores, rate)
    if count < FEWEST_LABELS:
        return 1.0
    log_odds = logit(np.clip(scores, _EDGE, 1 - _EDGE))
    spread = log_odds.std(ddof=1) * math.sqrt(1 + 1 / count)
    bound = log_odds.mean() + stdtrit(count - 1, 1 - rate / 2) * spread
    return float(expit(max(bound, log_odds.max())))


def _quantile(scores: np.ndarray, rate: float) -> float:
    """The ⌈(n + 1)(1 - rate)⌉-th lowest of n scores, or the highest if there are not so many."""
    return float(np.sort(scores)[-max(math.floor((len(scores) + 1) * rate), 1)])


def _error_rate(errors: np.ndarray) -> float:
    return float(errors.sum() + 1) / (len(errors) + 1)


def _share(flags: np.ndarray) -> float:
    return float(flags.mean()) if len(flags) else 0.0
