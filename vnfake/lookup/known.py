"""Whether the corpus already knows a story: from a copy, a near-copy or a fact-check."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from vnfake.lookup.edits import Edit, edits
from vnfake.lookup.search import Search, Searcher
from vnfake.store import Article, Corpus, Label, labels
from vnfake.store.article import Standing, content_key, headline, readable
from vnfake.text import terms

Kind = Literal["copy", "near_copy", "debunk"]

NEAR_COPY = 0.5  # the Jaccard similarity of two texts' syllable pairs
CONTAINED = 0.8  # of the shorter text's pairs: a fake that was padded or cut is still known
FEWEST_CONTAINED = 10  # pairs; fewer may be a stock phrase
COMPARED = 8  # of the best candidates with a label
MOST_EDITS = 20  # that are listed


@dataclass(frozen=True)
class Known:
    """The article by which a story is known. ``label`` is its checked label, if it has one."""

    id: str
    label: Label | None
    kind: Kind


@dataclass(frozen=True)
class Labelling:
    """An import or a person that gave a label, at an ISO 8601 time."""

    label: Label | None
    by: str
    at: str


@dataclass(frozen=True)
class KnownArticle:
    """An article that knows the story, with the labels that count today and a near-copy's edits.

    ``is_itself`` says that the text is this fact-check, and not the rumour that it covers.
    """

    id: str
    kind: Kind
    role: Standing
    title: str
    source: str | None
    url: str | None
    published: str | None
    given: list[Labelling]
    edits: list[Edit]
    is_itself: bool = False

    @property
    def reason_code(self) -> str:
        """``debunk``, or the kind and the role, as in ``near_copy_of_real``."""
        return "debunk" if self.kind == "debunk" else f"{self.kind}_of_{self.role}"

    @property
    def known(self) -> Known:
        """The short form."""
        label = self.role if self.role == "fake" or self.role == "real" else None
        return Known(self.id, label, self.kind)


def known_articles(searcher: Searcher, search: Search) -> list[KnownArticle]:
    """The fact-check that covers a text, and then the labelled article that it copies.

    Either may be missing. The labels are read as they stand now.
    """
    corpus = searcher.corpus
    same = corpus.find(content_key(search.article.content))
    if same and same.debunk:
        return [replace(_described(corpus, same, "debunk", []), is_itself=True)]
    found = []
    if (hit := search.debunk()) and (debunk := corpus.article_at(hit.seq)):
        is_itself = _similarity(_pairs(search.text), debunk) >= NEAR_COPY
        found.append(replace(_described(corpus, debunk, "debunk", []), is_itself=is_itself))
    if same and same.standing not in ("unlabelled", "assumed"):
        found.append(_described(corpus, same, "copy", []))
    elif original := _nearest_labelled(searcher, search):
        strict = original.label == "real"
        changes = min(
            (edits(form, search.text, strict=strict) for form in _forms(original)), key=len
        )
        found.append(_described(corpus, original, "near_copy" if changes else "copy", changes))
    return found


def _nearest_labelled(searcher: Searcher, search: Search) -> Article | None:
    """The most similar near-copy with a checked or disputed label, else with an assumed one."""
    own = _pairs(search.text)
    for labelled in searcher.labelled:
        nearest = islice(filter(labelled.__contains__, search.candidates), COMPARED)
        similarity = {seq: _similarity(own, searcher.corpus.article_at(seq)) for seq in nearest}
        best = max(similarity, key=similarity.__getitem__, default=None)
        if best and similarity[best] >= NEAR_COPY:
            return searcher.corpus.article_at(best)
    return None


def _pairs(text: str) -> set[str]:
    syllables = terms.syllables(text)
    return set(terms.pairs(syllables) or syllables)


def _forms(article: Article) -> list[str]:
    """The texts that are a copy of the article: people paste it with or without its title."""
    article = readable(article)
    return [article.content, article.text] if article.title and article.text else [article.content]


def _similarity(own: set[str], article: Article | None) -> float:
    """Jaccard similarity. A fake that holds the text, or is held by it, gets ``CONTAINED``."""
    best = 0.0
    for other in map(_pairs, _forms(article) if article else ()):
        common, shorter = len(own & other), min(len(own), len(other))
        best = max(best, common / max(len(own | other), 1))
        is_contained = shorter >= FEWEST_CONTAINED and common >= CONTAINED * shorter
        if is_contained and article and article.label == "fake":
            best = max(best, CONTAINED)
    return best


def _described(corpus: Corpus, article: Article, kind: Kind, changes: list[Edit]) -> KnownArticle:
    events = [] if article.debunk else labels.deciding(corpus.label_history(article.id))
    given = dict.fromkeys(Labelling(event.label, event.origin, event.at) for event in events)
    return KnownArticle(
        id=article.id,
        kind=kind,
        role=article.standing,
        title=headline(article),
        source=article.source,
        url=article.url,
        published=article.published,
        given=list(given),
        edits=changes[:MOST_EDITS],
    )
