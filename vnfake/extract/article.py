"""From HTML to an article, with no network and no state: the profile first, then any-site rules."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from vnfake.errors import VnfakeError
from vnfake.extract.fields import Fields, read_fields
from vnfake.extract.generic import read_any
from vnfake.extract.profile import Profile, profile_for
from vnfake.extract.prose import without_doubles
from vnfake.extract.selectors import Document, first, matches, selectors, text_of
from vnfake.extract.urls import is_home, web_url
from vnfake.store import Article, outlet

SHORTEST_BODY = 50  # characters, where a profile says that this is the body
SHORTEST_GUESSED_BODY = 200
HEADLINES_OF_A_LISTING = 10

_ADDRESS = selectors("link[rel=canonical]@href", "meta[property='og:url']@content")
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+)")
_KIND = selectors("meta[property='og:type']@content")
_DATED = selectors("meta[property='article:published_time']@content")
_PASSWORD = selectors("input[type=password]@type")
_HEADLINE_LINKS = selectors("h2 a, h3 a, h4 a, a h2, a h3, a h4")
_LINKS = selectors("a[href]")
_NOT_ARTICLE_URLS = {
    "video page": re.compile(r"//videos?\.|/videos?/"),
    "login page": re.compile(r"/(?:login|signin|dang-nhap)(?:[/.?]|$)"),
    "removed article": re.compile(r"/404(?:\.\w+)?(?:\?|$)"),
}


class NotAnArticle(VnfakeError):
    """``missed`` names the fields that a profile should have found on the page and did not."""

    def __init__(self, reason: str, missed: tuple[str, ...] = ()) -> None:
        super().__init__(f"not an article ({reason})")
        self.reason = reason
        self.missed = missed


@dataclass(frozen=True, slots=True)
class Extracted:
    """An unlabelled article. ``guessed`` means that no profile's selectors gave its text."""

    article: Article
    profile: Profile | None
    missed: tuple[str, ...]
    guessed: bool


def extract(html: str, url: str | None, profiles: Iterable[Profile]) -> Extracted:
    """Read the page that came from ``url``; without one, from where the page says it is."""
    if html.startswith("%PDF") or "\0\0" in html[:1000]:
        raise NotAnArticle("not a web page")
    document = Document(html)
    declared = web_url(first(document, _ADDRESS), url or "")
    if url is None:
        saved = _SAVED_FROM.search(html, endpos=2000)
        url = (saved and web_url(saved[1])) or declared
    profile = profile_for(url, profiles)
    _refuse_by_kind(document, url, profile)
    if profile is None:
        return Extracted(_article(_guess(html, document), url), None, (), guessed=True)

    assert url is not None
    if declared and is_home(declared):
        raise NotAnArticle("home page")
    fields = read_fields(document, profile.article)
    missed = fields.missed(profile.article)
    if fields.title and _length(fields) >= SHORTEST_BODY:
        return Extracted(_article(fields, url), profile, missed, guessed=False)
    if not profile.match(url):
        raise NotAnArticle("not an article's address")
    # A quiz or a graphic has the usual frame and no text. Guessing would return the page's chrome.
    if fields.title and any(selector.find(document) for selector in profile.article.body):
        raise NotAnArticle("no text", missed)
    try:
        guess = _guess(html, Document(html))
    except NotAnArticle as error:
        raise NotAnArticle(error.reason, missed if error.reason == "no text" else ()) from None
    for name in missed:
        setattr(fields, name, getattr(guess, name))
    if _length(fields) < SHORTEST_BODY:
        fields.body = guess.body
    return Extracted(_article(fields, url), profile, missed, guessed=True)


def _refuse_by_kind(document: Document, url: str | None, profile: Profile | None) -> None:
    if url and is_home(url):
        raise NotAnArticle("home page")
    for reason, pattern in _NOT_ARTICLE_URLS.items():
        if url and pattern.search(url):
            raise NotAnArticle(reason)
    for reason, signs in profile.not_article.items() if profile else ():
        if any(sign.find(document) for sign in signs):
            raise NotAnArticle(reason)
    if first(document, _KIND).startswith("video"):
        raise NotAnArticle("video page")


def _guess(html: str, document: Document) -> Fields:
    """Articles carry login forms and headlines too, so those count only on an undated page."""
    dated = bool(document.linked_data or first(document, _DATED))
    if not dated and first(document, _KIND) != "article":
        if first(document, _PASSWORD):
            raise NotAnArticle("login page")
        if len(matches(document, _HEADLINE_LINKS)) >= HEADLINES_OF_A_LISTING:
            raise NotAnArticle("list of articles")
    if len(text_of(document.root)) < SHORTEST_GUESSED_BODY:
        raise NotAnArticle("no text")
    fields = read_any(html, document)
    if _length(fields) < SHORTEST_GUESSED_BODY:
        raise NotAnArticle("no text")
    links = "\n".join(map(text_of, matches(document, _LINKS)))
    if not dated and 2 * sum(line[-30:] in links for line in fields.body) >= len(fields.body):
        raise NotAnArticle("list of articles")
    return fields


def _length(fields: Fields) -> int:
    return sum(map(len, fields.body))


def _article(fields: Fields, url: str | None) -> Article:
    credited = outlet(fields.original or web_url(fields.outlet)) or fields.outlet
    return Article(
        title=fields.title,
        text="\n".join(without_doubles([fields.lead, *fields.body])),
        url=url,
        source=credited or outlet(url),
        author="; ".join(fields.author) or None,
        published=fields.published or None,
        category=fields.category or None,
        metadata={"original_url": fields.original} if fields.original else {},
    )
