"""The generic rules, for a page without a profile.

trafilatura finds the body, and news-please the other fields. Both are given the HTML alone and
fetch nothing. They take seconds to import, so they are imported only when a page needs them.
"""

import logging
import re
import warnings

from vnfake.extract.fields import ArticleFields, read_time
from vnfake.extract.prose import author_names, paragraphs
from vnfake.extract.selectors import Document, first_matches, first_text, selectors, text_of
from vnfake.text.dates import parse_time
from vnfake.text.normalize import tidy

MAX_BYLINE_WORDS = 5  # words

# news-please drops the zone, and at times the hour, so what the page declares comes first.
_PUBLISHED = selectors(
    "meta[property='article:published_time']@content",
    "ld:datePublished",
    "meta[itemprop=datePublished]@content",
    "meta[name=pubdate]@content",
)
_CATEGORY = selectors("meta[property='article:section']@content", "ld:articleSection")
_HEADLINES = selectors("h1")
_CAPTIONS = (
    "//*[self::figcaption or contains(@class, 'caption') or self::table[.//img]]"
    "[string-length(normalize-space()) < 400]"
)
_IMAGE = re.compile("<(?:img|image)", re.IGNORECASE)
_BYLINES = selectors("ld:[author][] | [?\"@type\" == 'Person'].name", "p.author")


def read_generic(html: str, document: Document) -> ArticleFields:
    """The fields of any site's article page."""
    for library in ("newsplease", "newspaper", "readability", "trafilatura", "htmldate"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    with warnings.catch_warnings(action="ignore"):
        import trafilatura
        from newsplease import NewsPlease

        try:
            found = NewsPlease.from_html(without_pictures(html), fetch_images=False)
        except Exception:  # its extractors let all kinds of error through on odd markup
            found = None
        markup = trafilatura.extract(
            html, output_format="html", include_comments=False, prune_xpath=_CAPTIONS
        )
    if not found:
        return ArticleFields()

    title = text_of(found.title or "")
    # <title> adds the section and the site's name to the headline.
    headlines = map(text_of, first_matches(document, _HEADLINES))
    title = max((h for h in headlines if title.startswith(h)), key=len, default=title)
    lead = text_of(found.description or "")
    lines = paragraphs([markup]) if markup else map(text_of, (found.maintext or "").splitlines())
    body = [line for line in lines if line and line != title]
    bylines = [body.pop()] if body and _is_name(body[-1]) else []
    if any(line.startswith(lead.rstrip(".… ")[:60]) for line in body[:3]):
        lead = ""  # the description is the body's opening, often cut short
    people = [name for name in found.authors or [] if " " in name]  # not a site or a handle
    return ArticleFields(
        title=title,
        lead=lead,
        body=body,
        published=read_time(document, _PUBLISHED) or _iso_time(str(found.date_publish)),
        author=author_names(bylines or map(text_of, first_matches(document, _BYLINES) or people)),
        category=first_text(document, _CATEGORY),
    )


def without_pictures(html: str) -> str:
    """The HTML without its image tags.

    Even with ``fetch_images=False``, news-please fetches each picture if og:image is absent.
    """
    return _IMAGE.sub("<wbr", tidy(html))


def _is_name(line: str) -> bool:
    """Whether a line is a few capitalised words, like the byline that ends an article."""
    words = (
        " ".join(author_names([line])).split() if len(line) < 60 and line[-1] not in ".!?…" else []
    )
    return 1 < len(words) <= MAX_BYLINE_WORDS and all(
        re.fullmatch(r"[^\W\d_]+", word) and not word[0].islower() for word in words
    )


def _iso_time(naive: str) -> str:
    """news-please writes midnight where it found only the day."""
    return parse_time(naive.removesuffix(" 00:00:00")) or ""
