"""The fields of an article page, as a profile's selectors find them."""

import re
from dataclasses import dataclass, field

from vnfake.extract.profile import Layout, Selectors
from vnfake.extract.prose import names, paragraphs
from vnfake.extract.selectors import Document, Match, first, matches, text_of
from vnfake.extract.urls import web_url
from vnfake.text.dates import parse_time

ESSENTIAL = ("title", "body", "published")
CHECKED = (*ESSENTIAL, "lead", "author", "category", "original")


@dataclass(slots=True, kw_only=True)
class Fields:
    """Empty where nothing was found. ``original`` and ``outlet`` are an aggregator's credits."""

    title: str = ""
    lead: str = ""
    body: list[str] = field(default_factory=list)
    published: str = ""
    author: list[str] = field(default_factory=list)
    category: str = ""
    original: str = ""
    outlet: str = ""

    def missed(self, layout: Layout) -> tuple[str, ...]:
        """The fields that have selectors and yet are empty."""
        return tuple(name for name in CHECKED if getattr(layout, name) and not getattr(self, name))


def read_fields(document: Document, layout: Layout) -> Fields:
    """Changes the document: what is dropped, and each field once read, is emptied."""
    for selector in layout.drop:
        _remove(selector.find(document))
    title, lead, bylines, credit = (
        matches(document, choices)
        for choices in (layout.title, layout.lead, layout.author, layout.original)
    )
    links = (web_url(url) for line in credit for url in re.findall(r"https?://\S+", text_of(line)))
    fields = Fields(
        title=text_of(title[0]) if title else "",
        lead=text_of(lead[0]) if lead else "",
        published=read_time(document, layout.published),
        author=names(map(text_of, bylines)),
        category=first(document, layout.category),
        original=next(filter(None, links), ""),
        outlet=first(document, layout.outlet),
    )
    if layout.lead_prefix:
        fields.lead = layout.lead_prefix.sub("", fields.lead)
    _remove([*title[:1], *lead[:1], *bylines, *credit])
    bodies = (paragraphs(_outermost(selector.find(document))) for selector in layout.body)
    fields.body = next(filter(None, bodies), [])
    return fields


def read_time(document: Document, choices: Selectors) -> str:
    times = (parse_time(text_of(match)) for choice in choices for match in choice.find(document))
    return next(filter(None, times), "")


def _remove(found: list[Match]) -> None:
    for match in found:
        if not isinstance(match, str):
            match.clear(keep_tail=True)  # drop_tree() fails where the text has control characters


def _outermost(found: list[Match]) -> list[Match]:
    every = set(found)
    return [m for m in found if isinstance(m, str) or every.isdisjoint(m.iterancestors())]
