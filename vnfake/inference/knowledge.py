"""Letting what the corpus knows of a story lead a prediction. The model never overrules it."""

from collections.abc import Sequence
from dataclasses import replace

from vnfake.inference.verdict import REASONS, Prediction, Verdict
from vnfake.lookup.known import KnownArticle, known_articles
from vnfake.lookup.search import Searcher
from vnfake.store import Article

PASSAGES = 3


def with_knowledge(
    prediction: Prediction, article: Article, searcher: Searcher, *, passages: bool
) -> Prediction:
    """The model's prediction for an article, with its known story and, if asked, its passages."""
    search = searcher.search(article, without=searcher.corpus.unlabelled_copy(article))
    found = known_articles(searcher, search)
    if passages:
        result = search.result(PASSAGES)
        prediction = replace(prediction, matches=result.matches[: result.same_story])
    if not found:
        return prediction
    verdict, code, leading = _decide(found, prediction.verdict)
    prediction = replace(prediction, known=leading.known, known_articles=found)
    if not code:
        return prediction
    reason = "; ".join(map(describe, found))
    return replace(prediction, verdict=verdict, reason=reason, reason_code=code)


def describe(article: KnownArticle) -> str:
    """One clause on how an article knows the story."""
    given = ", ".join(f"{one.label} by {one.by} on {one.at[:10]}" for one in article.given)
    name = f"“{article.title}” [{article.id}]"
    return REASONS[article.reason_code].format(name=name, given=given)


def _decide(found: Sequence[KnownArticle], by_model: Verdict) -> tuple[Verdict, str, KnownArticle]:
    """The verdict, its reason's code, and the article that it rests on.

    There is no code where the model's verdict stands as it is.
    """
    first, last = found[0], found[-1]  # the fact-check comes first, if there is one
    if (last.kind, last.role) == ("copy", "fake"):
        return "fake", last.reason_code, last
    if (first.kind, first.role) == ("copy", "real"):
        return "real", first.reason_code, first
    if (first.kind, first.role) == ("copy", "assumed"):  # nobody checked it, so it decides nothing
        return by_model, "", first
    may_be_fake = by_model == "fake" and last.role in ("fake", "debunk") and not first.is_itself
    return "fake" if may_be_fake else "unsure", first.reason_code, first
