"""Where a claim departs from a passage: in a number, a date, a name or a negation.

Two places are aligned when the words around them agree. A difference is evidence for a person to
weigh, and never a verdict: the source may speak of another day, or be wrong itself.
"""

from vnfake.lookup.differences import figures, names, negations
from vnfake.lookup.differences.difference import Difference
from vnfake.lookup.words import Words

__all__ = ["Difference", "differences"]

AROUND = 15_000  # characters of the article that are read on each side of the passage's start


def differences(claim: str, passage: str, article: str) -> list[Difference]:
    """How a claim differs from a passage, less what the rest of the passage's article bears out."""
    middle = max(0, article.find(passage))
    texts = Words(claim), Words(passage), Words(article[max(0, middle - AROUND) : middle + AROUND])
    found = (one for kind in (figures, names, negations) for one in kind.differences(*texts))
    return list(dict.fromkeys(found))
