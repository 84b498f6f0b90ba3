"""How much of a query an article covers, and in which passage.

A query is a set of weighted terms. The coverage of a stretch of text is the share of that weight
which the stretch holds. An article's score is a weighted mean of five coverages, less a little for
its length, since a long article holds more terms by chance.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

PASSAGE_SENTENCES = 3
OPENING_SENTENCES = 2
SENTENCE_SYLLABLES = 35  # in a usual sentence of the news

IN_TIGHT_STRETCH = 0.2  # the best stretch that is about as long as the query
IN_LOOSE_STRETCH = 0.33  # the best that is PASSAGE_SENTENCES times as long
IN_OPENING = 0.15  # the first that is OPENING_SENTENCES times as long, where news tells its story
IN_ARTICLE = 0.24
REPEATED = 0.08  # in two sentences or more, as the subject of an article is
LENGTH_PENALTY = 0.012  # for each factor of e by which the article is longer than the query


@dataclass(frozen=True)
class Query:
    """A text to look up. ``weights`` has each of its terms, and ``length`` counts its syllables."""

    weights: Mapping[str, float]
    length: int

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(self.weights)

    @cached_property
    def total(self) -> float:
        return math.fsum(self.weights.values())

    def coverage(self, terms: Iterable[str]) -> float:
        """The share of the query's weight that these terms of it have."""
        return math.fsum(map(self.weights.__getitem__, terms)) / self.total


def score(query: Query, held: Sequence[Set[str]], length: int) -> float:
    """From 0 to 1, for an article of ``length`` syllables whose sentences hold these terms."""
    counts = Counter(term for sentence in held for term in sentence)
    width = max(1, round(query.length / SENTENCE_SYLLABLES))
    mean = (
        IN_TIGHT_STRETCH * max(_coverages(query, held, width))
        + IN_LOOSE_STRETCH * max(_coverages(query, held, PASSAGE_SENTENCES * width))
        + IN_OPENING * query.coverage(set().union(*held[: OPENING_SENTENCES * width]))
        + IN_ARTICLE * query.coverage(counts)
        + REPEATED * query.coverage(term for term, count in counts.items() if count > 1)
    )
    return max(0.0, mean - LENGTH_PENALTY * math.log(max(length / query.length, 1)))


def best_passage(held: Sequence[Set[str]]) -> slice:
    """The run of sentences that holds most of the query's terms.

    Within one article, a term counts for more when few of its sentences hold it.
    """
    counts = Counter(term for sentence in held for term in sentence)
    local = {term: math.log((len(held) + 1) / count) for term, count in counts.items()}

    def weight(sentences: Sequence[Set[str]]) -> tuple[float, int]:
        return math.fsum(map(local.__getitem__, set().union(*sentences))), sum(map(len, sentences))

    starts = range(max(1, len(held) - PASSAGE_SENTENCES + 1))
    start = max(starts, key=lambda first: weight(held[first : first + PASSAGE_SENTENCES]))
    return slice(start, start + PASSAGE_SENTENCES)


def _coverages(query: Query, held: Sequence[Set[str]], width: int) -> list[float]:
    """The coverage of the ``width`` sentences that end at each sentence."""
    last_seen: dict[str, int] = {}
    weight, found = 0.0, []
    for number, sentence in enumerate(held):
        for term in sentence:
            if term not in last_seen:
                weight += query.weights[term]
            last_seen[term] = number
        for term in held[number - width] if number >= width else ():
            if last_seen[term] == number - width:
                weight -= query.weights[term]
                del last_seen[term]
        found.append(weight / query.total)
    return found
