"""Whether an article is about the same thing as a query.

How high an article scores by chance depends on the corpus and on the query. So a score is judged by
its *lead* over the background: the score of an article a few places down the ranking.
"""

import math
from collections.abc import Sequence

from vnfake.lookup import coverage
from vnfake.lookup.coverage import Query
from vnfake.lookup.ranking import Hit, Ranker
from vnfake.text.sentences import sentences
from vnfake.text.terms import terms

LEAST_SYLLABLES = 4  # a shorter query names a topic, and not a story
BACKGROUND_RANK = 5
USUAL_BACKGROUND = 0.25  # where the corpus has too few articles to measure it
LEAST_CONTENT = 2  # in unique terms; a query with less may be a set phrase that many articles have

LEAD = 0.21
ENOUGH = 0.55  # a score that needs no lead, since many articles may tell one story
LONG_QUERY = 60  # syllables; chance evens out over a longer one, so less of a lead will do
LEAST_LEAD = 0.15

DEBUNK_LEAD = 0.19
DEBUNK_ENOUGH = 0.45
HEADLINE_WEIGHT = 0.5  # of how well the query covers a fact-check's headline
HEADLINE_CHANCE = 0.03  # taken off that, for each factor of e by which the query is long
FULL_HEADLINE = 4  # in unique terms; a vaguer headline counts for less


def is_same_story(
    ranker: Ranker, query: Query, ranking: Sequence[Hit], hit: Hit, *, debunk: bool
) -> bool:
    """Whether the hit is about the query's story, where ``ranking`` has the best of all hits."""
    if query.length < LEAST_SYLLABLES:
        return False
    if debunk:
        lead, enough = DEBUNK_LEAD, DEBUNK_ENOUGH
    else:
        lead, enough = max(LEAST_LEAD, LEAD * min(1, math.sqrt(LONG_QUERY / query.length))), ENOUGH
    if hit.score >= enough and ranker.content(query) >= LEAST_CONTENT:
        return True
    is_measured = len(ranking) >= BACKGROUND_RANK
    background = ranking[BACKGROUND_RANK - 1].score if is_measured else USUAL_BACKGROUND
    return hit.score - background >= lead


def headline_bonus(ranker: Ranker, text: str, length: int, debunk: Hit) -> float:
    """What a fact-check gains where the text repeats its headline, which names the rumour.

    A rumour and its refutation share few words otherwise.
    """
    headline = ranker.query(debunk.sentences[0])
    if not headline.length:
        return 0.0
    held = [terms(sentence) & headline.terms for sentence in sentences(text)]
    specific = min(1, ranker.content(headline) / FULL_HEADLINE)
    by_chance = HEADLINE_CHANCE * math.log(max(1, length / LONG_QUERY))
    return HEADLINE_WEIGHT * specific * max(0, coverage.score(headline, held, length) - by_chance)
