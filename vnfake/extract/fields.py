"""The fields of an article page, as a profile's selectors find them."""

import re
from dataclasses import dataclass, field

from vnfake.extract.profile import ArticleSelectors, Selectors
from vnfake.extract.prose import author_names, paragraphs
from vnfake.extract.selectors import Document, Match, first_matches, first_text, text_of
from vnfake.extract.urls import web_url
from vnfake.text.dates import parse_time

ESSENTIAL_FIELDS = ("title", "body", "published")
CHECKED_FIELDS = (*ESSENTIAL_FIELDS, "lead", "author", "category", "original")


@dataclass(slots=True, kw_only=True)
class ArticleFields:
    """The parts of an article. A part that was not found is empty.

    ``original`` and ``outlet`` are the address and the name that an aggregator credits.
    """

    title: str = ""
    lead: str = ""
    body: list[str] = field(default_factory=list)
    published: str = ""
    author: list[str] = field(default_factory=list)
    category: str = ""
    original: str = ""
    outlet: str = ""

    def missed(self, layout: ArticleSelectors) -> tuple[str, ...]:
        """The fields that have selectors and yet are empty."""
        return tuple(
            name for name in CHECKED_FIELDS if getattr(layout, name) and not getattr(self, name)
        )


def read_fields(document: Document, layout: ArticleSelectors) -> ArticleFields:
    """Apply a profile's selectors.

    This changes the document: dropped elements are emptied, and so are the title, lead and bylines,
    so that the body does not repeat them.
    """
    for selector in layout.drop:
        _remove(selector.find(document))
    title, lead, bylines, credit = (
        first_matches(document, choices)
        for choices in (layout.title, layout.lead, layout.author, layout.original)
    )
    links = (web_url(url) for line in credit for url in re.findall(r"https?://\S+", text_of(line)))
    fields = ArticleFields(
        title=text_of(title[0]) if title else "",
        lead=text_of(lead[0]) if lead else "",
        published=read_time(document, layout.published),
        author=author_names(map(text_of, bylines)),
        category=first_text(document, layout.category),
        original=next(filter(None, links), ""),
        outlet=first_text(document, layout.outlet),
    )
    if layout.lead_prefix:
        fields.lead = layout.lead_prefix.sub("", fields.lead)
    _remove([*title[:1], *lead[:1], *bylines, *credit])
    bodies = (paragraphs(_outermost(selector.find(document))) for selector in layout.body)
    fields.body = next(filter(None, bodies), [])
    return fields


def read_time(document: Document, choices: Selectors) -> str:
    """The first match that reads as a time, in ISO 8601, or an empty string."""
    times = (parse_time(text_of(match)) for choice in choices for match in choice.find(document))
    return next(filter(None, times), "")


def _remove(found: list[Match]) -> None:
    for match in found:
        if not isinstance(match, str):
            match.clear(keep_tail=True)  # drop_tree() fails where the text has control characters


def _outermost(found: list[Match]) -> list[Match]:
    """The matches that are not inside another match."""
    every = set(found)
    return [m for m in found if isinstance(m, str) or every.isdisjoint(m.iterancestors())]
