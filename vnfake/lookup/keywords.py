"""Finding every article that holds some syllables, as the local page's search box does.

A syllable without diacritics matches it with any: ``bao`` finds báo, bão and bao, and ``bão``
finds only bão.
"""

from collections import Counter

from vnfake.store import Corpus, Workspace
from vnfake.store.search_index import IN_TITLE, open_index
from vnfake.text import terms

MOST_KEYWORDS = 32


def keywords(query: str) -> list[str]:
    """The syllables that an article must hold."""
    return [one for token in query.split() for one in terms.typed_syllables(token)][:MOST_KEYWORDS]


def articles_holding(workspace: Workspace, corpus: Corpus, query: str) -> list[str]:
    """The ids of the articles that hold every keyword.

    Those come first that have them side by side, or in the title.
    """
    if not (wanted := keywords(query)):
        return []
    folded = terms.syllables(query)[:MOST_KEYWORDS]
    favoured = {*terms.pairs(folded), *(IN_TITLE + syllable for syllable in folded)}
    with open_index(workspace, corpus) as index:
        found = index.holding(wanted)
        merits = Counter(seq for term in favoured for seq in index.holding([term]))
    ids = corpus.ids()
    return [ids[seq] for seq in sorted(found, key=lambda seq: -merits[seq]) if seq in ids]
