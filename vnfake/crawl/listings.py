"""The addresses in one listing page, feed or sitemap. Pure functions of the page."""

from collections.abc import Iterable
from datetime import date

from lxml import etree

from vnfake.crawl.client import Page
from vnfake.extract.profile import Profile, Selectors
from vnfake.extract.selectors import Document
from vnfake.extract.urls import web_url
from vnfake.text.dates import day_of


def listing_links(page: Page, profile: Profile) -> tuple[list[str], str | None]:
    """A listing's articles, and its next page if it links to one on the same site."""
    document = Document(page.text)
    links = _articles(_hrefs(document, profile.listing.links), page, profile)
    onward = (web_url(href, page.url) for href in _hrefs(document, profile.listing.next))
    return links, next((url for url in onward if url and profile.owns(url)), None)


def feed_links(page: Page, profile: Profile) -> list[str]:
    """The articles of an RSS or Atom feed."""
    root = _xml(page)
    links = [*root.iterfind(".//{*}item/{*}link"), *root.iterfind(".//{*}entry/{*}link")]
    return _articles((link.get("href") or link.text or "" for link in links), page, profile)


def sitemap_entries(page: Page, kind: str) -> dict[str, date | None]:
    """Each ``url`` of a sitemap or ``sitemap`` of an index, with the day of its last change."""
    return {
        url: day_of(entry.findtext("{*}lastmod"))
        for entry in _xml(page).iterfind("{*}" + kind)
        if (url := web_url(entry.findtext("{*}loc") or "", page.url))
    }


def _hrefs(document: Document, choices: Selectors) -> list[str]:
    found = (match for selector in choices for match in selector.find(document))
    return [match if isinstance(match, str) else match.get("href", "") for match in found]


def _articles(hrefs: Iterable[str], page: Page, profile: Profile) -> list[str]:
    urls = dict.fromkeys(web_url(href, page.url) for href in hrefs if href)
    return [url for url in urls if url and profile.match(url)]


def _xml(page: Page) -> etree._Element:
    parser = etree.XMLParser(encoding="utf-8", recover=True, resolve_entities=False)
    root = etree.fromstring(page.text.strip().encode(errors="replace") or b" ", parser)
    return etree.Element("empty") if root is None else root
