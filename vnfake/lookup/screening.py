"""Which articles of a large corpus may be known stories, without looking each one up."""

from collections.abc import Iterator, Sequence

from vnfake.ingest.near_copies import near_copy_groups
from vnfake.lookup.search import Searcher
from vnfake.store import Article, Workspace
from vnfake.text.sentences import sentences

ALL_UP_TO = 300  # unlabelled articles; so few are all looked up
OPENING_SENTENCES = 3  # of a fact-check, which tell the rumour
PATIENCE = 4  # articles in a row that a fact-check does not cover, after which its search ends


def may_be_known(workspace: Workspace, searcher: Searcher, corpus: Sequence[Article]) -> set[str]:
    """The ids of the unlabelled articles that are worth looking up.

    They share a group of near-copies with a labelled article, or a fact-check finds them.
    """
    open_ = {article.id: article for article in corpus if article.standing == "unlabelled"}
    if len(open_) <= ALL_UP_TO:
        return set(open_)
    groups = dict(zip((a.id for a in corpus), near_copy_groups(workspace, corpus), strict=True))
    labelled = {groups[article.id] for article in corpus if article.label or article.disputed}
    by_seq = {seq: open_[id_] for seq, id_ in searcher.corpus.ids().items() if id_ in open_}
    found = {id_ for id_ in open_ if groups[id_] in labelled}
    for debunk in (article for article in corpus if article.debunk):
        found.update(_covered(searcher, debunk, by_seq, found))
    return found


def _covered(
    searcher: Searcher, debunk: Article, articles: dict[int, Article], settled: set[str]
) -> Iterator[str]:
    """The articles nearest to a fact-check, for as long as some fact-check covers them."""
    opening = Article(text="".join(sentences(debunk.content)[:OPENING_SENTENCES]))
    misses = 0
    for seq in searcher.search(opening).candidates:
        if misses == PATIENCE:
            return
        if seq not in articles or articles[seq].id in settled:
            continue
        if searcher.search(articles[seq], without=seq).debunk():
            misses = 0
            yield articles[seq].id
        else:
            misses += 1
