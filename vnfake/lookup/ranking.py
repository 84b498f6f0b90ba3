"""Ranking the corpus's articles for a text: candidates from the index, then their scores."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from vnfake.lookup import coverage
from vnfake.lookup.coverage import Query
from vnfake.store import Corpus
from vnfake.store.article import readable
from vnfake.store.search_index import SearchIndex
from vnfake.text import terms
from vnfake.text.sentences import sentences

MOST_SYLLABLES = 1000  # of a query; the rest of a longer text is not looked up
PAIR_WEIGHT = 0.45  # of a pair of syllables, beside a single one that is as rare
# A small corpus says little about how rare a term is, and may tell one story many times. So a
# term's frequency is counted as if there were 40 more articles, of which 4 held it.
PRIOR_ARTICLES, PRIOR_HOLDERS = 40, 4
POSTINGS = 6000  # read for one query, rarest terms first
POSTINGS_PER_ARTICLE = 0.2  # where that makes more


@dataclass(frozen=True)
class Hit:
    """An article with its score, and for each of its sentences the query's terms that it holds."""

    seq: int
    score: float
    sentences: list[str]
    held: list[frozenset[str]]

    @property
    def passage(self) -> str:
        """The best run of sentences, as the article has it."""
        return "".join(self.sentences[coverage.best_passage(self.held)]).strip()


class Ranker:
    """Ranks the articles of one state of the corpus."""

    def __init__(self, corpus: Corpus, index: SearchIndex) -> None:
        self._corpus, self._index, self._size = corpus, index, index.size()
        self._frequency = lru_cache(maxsize=2**18)(index.frequency)
        self._sentences = lru_cache(maxsize=256)(self._read_sentences)

    def query(self, text: str) -> Query:
        """Weigh each of the text's terms by its inverse document frequency."""
        syllables = terms.syllables(text)[:MOST_SYLLABLES]
        weights = {syllable: self._idf(syllable) for syllable in syllables}
        weights |= {pair: PAIR_WEIGHT * self._idf(pair) for pair in terms.pairs(syllables)}
        return Query(weights, len(syllables))

    def content(self, query: Query) -> float:
        """How much the query says: its weight, counted in terms that only one article holds."""
        return query.total / self._weight(1)

    def candidates(self, query: Query) -> list[int]:
        """The articles that hold any of the query's rarer terms, the most promising first."""
        room = max(POSTINGS, POSTINGS_PER_ARTICLE * self._size)
        chosen: dict[str, float] = {}
        for term in sorted(filter(self._frequency, query.weights), key=self._frequency):
            room -= self._frequency(term)
            if room < 0 and chosen:
                break
            chosen[term] = query.weights[term]
        return self._index.ranked(chosen)

    def hits(self, query: Query, candidates: Iterable[int]) -> list[Hit]:
        """The candidates with their scores, best first."""
        return sorted((self._hit(query, seq) for seq in candidates), key=lambda hit: -hit.score)

    def _hit(self, query: Query, seq: int) -> Hit:
        texts, sentence_terms, length = self._sentences(seq)
        held = [query.terms.intersection(own) for own in sentence_terms]
        return Hit(seq, coverage.score(query, held, length), texts, held)

    def _read_sentences(self, seq: int) -> tuple[list[str], list[list[str]], int]:
        """An article's sentences, the terms of each, and about how many syllables it has."""
        content = readable(self._corpus.text_at(seq)).content
        texts = sentences(content) or [""]
        return texts, [terms.spaced_terms(text).split() for text in texts], content.count(" ") + 1

    def _idf(self, term: str) -> float:
        return self._weight(max(self._frequency(term), 1))

    def _weight(self, holders: int) -> float:
        return math.log((self._size + PRIOR_ARTICLES) / (holders + PRIOR_HOLDERS))
