"""What kind of text a run's labels were. Its error rates hold only for text of that kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from vnfake.store.article import MAX_CHARACTERS
from vnfake.text.folding import fold_token
from vnfake.text.language import Spelling, count_syllables
from vnfake.text.token_cache import token_cache

OUTLIERS = 0.02  # the share of the real labels that may lie below a bound
SHORTER = 0.5  # of the median real label: a text of that length is never too short
LONGER = 3  # times the longest label: a text of that length is not yet too long
MIN_VIETNAMESE = 0.5  # text with this share of possible Vietnamese syllables is always read
MIN_ACCENTED = 0.4  # and so is text in which this share of those have a diacritic


@dataclass(frozen=True)
class TextRange:
    """Bounds on what ``measure`` gives. The defaults are those of a run of format 1."""

    fewest_syllables: int = 12
    most_syllables: int = MAX_CHARACTERS
    least_vietnamese: float = MIN_VIETNAMESE
    least_accented: float = MIN_ACCENTED

    @classmethod
    def of(cls, texts: Sequence[str], y: np.ndarray, *, needs_diacritics: bool) -> Self:
        """The range of labelled ``texts``. Real ones set its lower bounds, as they do the rate."""
        measures = np.array(list(map(measure, texts)))
        lowest = Spelling(*np.quantile(measures[y == 0], OUTLIERS, axis=0, method="lower").tolist())
        lengths = measures[:, 0]
        return cls(
            fewest_syllables=int(min(lowest.syllables, SHORTER * np.median(lengths[y == 0]))),
            most_syllables=int(LONGER * lengths.max()),
            least_vietnamese=min(lowest.vietnamese, MIN_VIETNAMESE),
            least_accented=min(lowest.accented, MIN_ACCENTED) if needs_diacritics else 0.0,
        )


def measure(text: str) -> Spelling:
    """How a text is spelt. Teencode and disguised letters count as Vietnamese."""
    totals = [*map(sum, zip(*map(_counts, text.split() or [""]), strict=True))]
    folded, typed = Spelling.of(*totals[:3]), Spelling.of(*totals[3:])
    return folded._replace(accented=typed.accented)


@token_cache
def _counts(token: str) -> tuple[int, ...]:
    """The three counts of a token when it is folded, and then as it was typed."""
    return *count_syllables(fold_token(token)), *count_syllables(token)
