"""What a check returns, and when a probability is allowed to become a verdict."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from vnfake.graph.graph import Graph
from vnfake.text.language import spelling

# Calling an article fake accuses someone, so it takes more certainty than calling it real.
FAKE_FROM = 0.9
REAL_UP_TO = 0.3
MIN_SYLLABLES = 12
MIN_VIETNAMESE = 0.6  # share of the runs of letters that could be Vietnamese syllables
MIN_ACCENTED = 0.4  # share of the syllables that have a diacritic
FAR_QUANTILE = 0.99

CAVEAT = "This is resemblance to labelled articles, not a fact check."
REASONS = {
    "resembles_fake": "resembles the articles labelled fake",
    "resembles_real": "resembles the articles labelled real",
    "too_short": "too short to judge",
    "not_vietnamese": "not Vietnamese",
    "no_diacritics": "typed without diacritics",
    "far": "far from every known article",
    "too_close": "too close to call",
}

Verdict = Literal["fake", "unsure", "real"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


@dataclass(frozen=True)
class WordPair:
    """``mass`` is the share of the article that the transport plan moved from word to match."""

    word: str
    match: str
    mass: float
    distance: float


@dataclass(frozen=True)
class Neighbor:
    """A near article of the graph. ``distance`` is Word Mover's, and ``pairs`` explain it."""

    id: str
    title: str
    label: str | None
    assumed: bool
    source: str | None
    url: str | None
    distance: float
    pairs: list[WordPair]


@dataclass(frozen=True)
class Phrase:
    """``weight`` is in log-odds: above zero it pushed towards fake."""

    text: str
    weight: float


@dataclass(frozen=True)
class Prediction:
    """The answer for one article. It tells of resemblance, and is not a fact check.

    Attributes
    ----------
    id, title : str
    verdict : {"fake", "unsure", "real"}
    p_fake : float or None
        None if the article has no known word.
    reason, reason_code : str
        Why it got this verdict: as a sentence, and as a key of ``REASONS``.
    run : str
        The name of the run that answered.
    neighbors : list of Neighbor
        The nearest articles of the graph, nearest first.
    phrases : list of Phrase
        Those that moved the score most, each way.
    influences : dict of str to float
        The log-odds of fake, split between wording, style, neighbours and the rest.
    real_up_to : float
        The highest ``p_fake`` that this run calls real.
    """

    id: str
    title: str
    verdict: Verdict
    p_fake: float | None
    reason: str
    reason_code: str
    run: str
    neighbors: list[Neighbor]
    phrases: list[Phrase]
    influences: dict[str, float]
    real_up_to: float

    @property
    def judged(self) -> bool:
        """Whether the article is of a kind for which ``p_fake`` means something."""
        return self.verdict != "unsure" or self.reason_code == "too_close"


def far_limit(graph: Graph) -> float:
    """Nearly all of the graph's own articles have a neighbour nearer than this."""
    nearest = graph.distances[graph.indices[:, 0] >= 0, 0]
    return float(np.quantile(nearest, FAR_QUANTILE)) if len(nearest) else 0.0


def real_limit(fake_share: float) -> float:
    """Where few labels are fake, every p(fake) starts low, so ``real`` takes a lower one.

    The article itself has to lower the odds as far as from even to ``REAL_UP_TO``.
    """
    fake, real = fake_share * REAL_UP_TO, (1 - fake_share) * (1 - REAL_UP_TO)
    return min(round(fake / (fake + real), 4), REAL_UP_TO)


def suspicion(prediction: Prediction) -> tuple[int, bool, float]:
    """A key that sorts the most suspect first, and what cannot be judged just above ``real``."""
    return VERDICTS.index(prediction.verdict), not prediction.judged, -(prediction.p_fake or 0)


def decide(text: str, p_fake: float | None, far: bool, real_up_to: float) -> tuple[Verdict, str]:
    """The verdict, and its key in ``REASONS``."""
    syllables, vietnamese, accented = spelling(text)
    if syllables and vietnamese < MIN_VIETNAMESE:
        return "unsure", "not_vietnamese"
    if syllables < MIN_SYLLABLES:
        return "unsure", "too_short"
    if accented < MIN_ACCENTED:
        return "unsure", "no_diacritics"
    if far or p_fake is None:
        return "unsure", "far"
    if p_fake >= FAKE_FROM:
        return "fake", "resembles_fake"
    return ("real", "resembles_real") if p_fake <= real_up_to else ("unsure", "too_close")
