"""A site's profile: where its articles are listed, and where each field is on a page."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from vnfake.extract.selectors import Selector
from vnfake.extract.urls import host_of, path_of
from vnfake.store import Label

Selectors = tuple[Selector, ...]
Topic = Mapping[str, str]  # the values that fill the profile's address templates


@dataclass(frozen=True, slots=True, kw_only=True)
class Listing:
    first: str = ""
    links: Selectors = ()
    next: Selectors = ()
    pages: str = ""
    feed: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Archive:
    day: str = ""
    sitemap: str = ""
    sitemap_file: re.Pattern[str] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Layout:
    title: Selectors
    body: Selectors
    lead: Selectors = ()
    lead_prefix: re.Pattern[str] | None = None
    published: Selectors = ()
    author: Selectors = ()
    category: Selectors = ()
    original: Selectors = ()
    outlet: Selectors = ()
    drop: Selectors = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """The keys of the TOML file, as ``docs/crawling.md`` lists them.

    ``version`` is a hash of the file's settings: what was skipped under one version is tried
    again under another.
    """

    name: str
    source: str  # what --site takes to name it
    title: str
    version: str
    origin: str
    hosts: tuple[str, ...] = ()
    default: bool = False
    assume: Label | None = None
    article_url: tuple[re.Pattern[str], ...]
    topics: Mapping[str, Topic]
    listing: Listing
    archive: Archive = Archive()
    article: Layout
    not_article: Mapping[str, Selectors]

    def owns(self, url: str) -> bool:
        return host_of(url) in (host_of(self.origin), *self.hosts)

    def match(self, url: str) -> re.Match[str] | None:
        """How ``article_url`` matches, if this is the address of one of the site's articles."""
        path = path_of(url)
        found = (pattern.search(part) for part in (path, path.partition("?")[0])
                 for pattern in self.article_url)  # fmt: skip
        return next(filter(None, found), None) if self.owns(url) else None


def profile_for(url: str | None, profiles: Iterable[Profile]) -> Profile | None:
    return next((profile for profile in profiles if url and profile.owns(url)), None)


def page_key(url: str, profiles: Iterable[Profile]) -> str:
    """What all the addresses of one article share: its site and id, or else host and path."""
    profile = profile_for(url, profiles)
    match = profile.match(url) if profile else None
    if profile and match and (id_ := match.groupdict().get("id")):
        return f"{host_of(profile.origin)} {id_}"
    return host_of(url) + path_of(url)
