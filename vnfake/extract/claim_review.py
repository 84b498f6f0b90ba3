"""schema.org's ClaimReview: the record with which a fact-check names its claim and its rating."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from vnfake.extract.selectors import Document, text_of
from vnfake.extract.urls import web_url
from vnfake.store import Article, outlet
from vnfake.text.dates import parse_time

CLAIM = "claimReviewed"

_HOLDERS = ("@graph", "mainEntity", "dataFeedElement", "item")  # the keys that lead to reviews
_IN_MICRODATA = "//*[contains(@itemtype, 'schema.org/ClaimReview')]"


@dataclass(frozen=True, slots=True, kw_only=True)
class ClaimReview:
    """One claim, and what a fact-checker found. A part that the record lacks is empty."""

    claim: str
    rating: str = ""
    title: str = ""
    body: str = ""
    url: str | None = None
    publisher: str = ""
    published: str | None = None

    @property
    def line(self) -> str:
        """The claim in quotation marks beside its rating, so that nobody quotes it as a fact."""
        return " — ".join(filter(None, (f"“{self.claim.rstrip('.')}”", self.rating)))

    def article(self) -> Article:
        """The fact-check, as far as the record alone tells it."""
        own = Article(
            title=self.title if self.title != self.claim else "",
            text=self.body,
            url=self.url,
            source=outlet(self.url) or self.publisher or None,
        )
        return with_reviews(own, [self])


def with_reviews(article: Article, reviews: list[ClaimReview]) -> Article:
    """The article as a fact-check, whose text opens with each claim and its rating."""
    lines = dict.fromkeys(review.line for review in reviews)
    return replace(
        article,
        text="\n".join([*lines, article.text]).strip(),
        published=article.published or reviews[0].published,
        debunk=True,
    )


def reviews_in_json(value: Any) -> Iterator[ClaimReview]:
    """The reviews in a JSON-LD value: one alone, a list, a graph or a data feed."""
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, list):
            waiting += reversed(item)
        elif isinstance(item, dict) and _text(item, CLAIM):
            yield _review(item)
        elif isinstance(item, dict):
            waiting += map(item.get, _HOLDERS)


def reviews_in_page(document: Document) -> list[ClaimReview]:
    """The reviews that a page declares, as JSON-LD or else as microdata."""
    marked = [
        {CLAIM: _property(scope, CLAIM), "reviewRating": _property(scope, "alternateName")}
        for scope in document.root.xpath(_IN_MICRODATA)
    ]
    return list(reviews_in_json(document.json_ld)) or list(reviews_in_json(marked))


def _review(item: dict[str, Any]) -> ClaimReview:
    rating = _text(item, "reviewRating", "alternateName") or _text(item, "reviewRating")
    return ClaimReview(
        claim=_text(item, CLAIM),
        rating=rating,
        title=_text(item, "headline") or _text(item, "name"),
        body=_text(item, "reviewBody") or _text(item, "reviewRating", "ratingExplanation"),
        url=web_url(_text(item, "url")),
        publisher=_text(item, "author") or _text(item, "publisher"),
        published=parse_time(_text(item, "datePublished")),
    )


def _text(value: Any, *keys: str) -> str:
    """The text under these keys. A list stands for its first item, and a thing for its name."""
    for key in keys:
        value = _first(value)
        value = value.get(key) if isinstance(value, dict) else None
    value = _first(value)
    if isinstance(value, dict):
        value = value.get("@value") or value.get("name")
    return text_of(value) if isinstance(value, str) else ""


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else value


def _property(scope: Any, name: str) -> list[str]:
    found = scope.xpath(".//*[@itemprop=$name]", name=name)
    return [element.get("content") or text_of(element) for element in found]
