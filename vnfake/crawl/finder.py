"""Finding a site's articles, lazily: a list is fetched only when its links are needed.

Lists take turns, so that any limit is spread over the topics and over the period.
"""

import calendar
import re
from collections import deque
from collections.abc import AsyncIterator, Iterable, Sequence
from datetime import date, datetime, time, timedelta
from typing import TypeVar

from vnfake.crawl.client import Get, Page
from vnfake.crawl.listings import feed_links, listing_links, sitemap_entries
from vnfake.crawl.options import Period
from vnfake.crawl.policy import Dropped, FetchError
from vnfake.crawl.report import SiteReport
from vnfake.extract.profile import Profile, Topic
from vnfake.extract.urls import is_home, web_url
from vnfake.text.dates import VIETNAM, day_of

ARCHIVE_TURN = 5  # articles from one day or sitemap before the next has its turn
MOST_PAGES = 1000  # of one listing
MOST_BARREN = 100  # lists in a row without a new article

Links = AsyncIterator[str]
T = TypeVar("T")

_GOLDEN = (5**0.5 - 1) / 2


class Finder:
    """Yields each address once. Lists that fail are counted in the report."""

    def __init__(self, profile: Profile, get: Get, report: SiteReport) -> None:
        self.profile = profile
        self._get = get
        self.report = report
        self._seen: set[str] = set()
        self.sections_read = 0
        self.sections_with_links = 0

    def recent(self, topics: Sequence[Topic]) -> Links:
        return self._in_turns(map(self._topic, topics), 1)

    def archived(self, topics: Sequence[Topic], period: Period) -> Links:
        if not self.profile.archive.day:
            return self._sitemaps(period)
        days = (period.until - period.since).days + 1
        turns = (divmod(n, len(topics)) for n in spread(range(days * len(topics))))
        lists = (self._day(period.until - timedelta(back), topics[n]) for back, n in turns)
        return self._in_turns(lists, ARCHIVE_TURN)

    async def _in_turns(self, lists: Iterable[Links], turn: int) -> Links:
        unopened, waiting = iter(lists), deque[Links]()
        barren = 0
        while (links := next(unopened, None)) or waiting:
            barren += links is not None
            if barren > MOST_BARREN:
                self.report.errors.append(
                    f"{MOST_BARREN} lists in a row held no new article, so the search ended. "
                    "The archive may not reach these dates: try a shorter period."
                )
                return
            links = links or waiting.popleft()
            for _ in range(turn):
                if (url := await self._unseen(links)) is None:
                    break
                barren = 0
                yield url
            else:
                waiting.append(links)

    async def _unseen(self, links: Links) -> str | None:
        async for url in links:
            if url not in self._seen:
                self._seen.add(url)
                return url
        return None

    async def _topic(self, topic: Topic) -> Links:
        listing = self.profile.listing
        if listing.first:
            async for url in self._paged(self._address(listing.first, topic), topic):
                yield url
        if listing.feed:
            page = await self._list(self._address(listing.feed, topic), bool(listing.first))
            for url in feed_links(page, self.profile) if page else ():
                yield url

    def _day(self, day: date, topic: Topic) -> Links:
        start = int(datetime.combine(day, time(), VIETNAM).timestamp())
        values = {"day": day, "start": start, "end": start + 86_399}
        return self._paged(self._address(self.profile.archive.day, topic, **values), None)

    async def _paged(self, url: str | None, topic: Topic | None) -> Links:
        """Follow the link to the next page; else, for a topic, number the pages."""
        pages = self.profile.listing.pages
        seen: set[str] = set()
        for number in range(1, MOST_PAGES + 1):
            if not url or not (page := await self._list(url, number > 1)):
                return
            links, url = listing_links(page, self.profile)
            if number == 1 and topic is not None:
                self.sections_read += 1
                self.sections_with_links += bool(links)
            if not (fresh := [link for link in links if link not in seen]):
                return
            seen.update(fresh)
            for link in fresh:
                yield link
            if not url and pages and topic is not None:
                url = self._address(pages, topic, page=number + 1)

    async def _sitemaps(self, period: Period) -> Links:
        if not (index := await self._list(self._address(self.profile.archive.sitemap, {}))):
            return
        files = [url for url in sitemap_entries(index, "sitemap") if self._covers(url, period)]
        for url in self._dated(index, period):  # a small site has one sitemap and no index
            yield url
        lists = (self._sitemap(url, period) for url in spread(files))
        async for url in self._in_turns(lists, ARCHIVE_TURN):
            yield url

    async def _sitemap(self, url: str, period: Period) -> Links:
        page = await self._list(url)
        links = self._dated(page, period) if page else []
        del page  # hundreds of sitemaps may be waiting for their next turn
        for link in links:
            yield link

    def _dated(self, sitemap: Page, period: Period) -> list[str]:
        """An article was published after its id was made and before its last change."""
        likely: list[str] = []
        changed_later: list[str] = []
        for url, changed in sitemap_entries(sitemap, "url").items():
            if not (match := self.profile.match(url)) or (changed and changed < period.since):
                continue
            if not (created := _created(match)) or created <= period.until:
                (changed_later if changed and changed > period.until else likely).append(url)
        return spread(likely) + changed_later

    def _covers(self, url: str, period: Period) -> bool:
        if not (pattern := self.profile.archive.sitemap_file):
            return True
        if not (match := pattern.search(url)):
            return False
        try:
            named = {name: int(value) for name, value in match.groupdict().items() if value}
            year, month = named["year"], named["month"]
            length = calendar.monthrange(year, month)[1]
            first = date(year, month, named.get("first", 1))
            last = date(year, month, min(named.get("last", length), length))
        except (KeyError, ValueError):
            return False
        return first <= period.until and period.since <= last

    async def _list(self, url: str, may_be_absent: bool = False) -> Page | None:
        try:
            page = await self._get(url)
            if is_home(page.url) and not is_home(url):
                raise FetchError("redirected to the home page", 404)
        except FetchError as error:
            if isinstance(error, Dropped) and self.profile.owns(error.url):
                raise
            if not (may_be_absent and error.status == 404):
                self.report.fail(f"list of articles: {error.reason}")
            return None
        return page

    def _address(self, template: str, topic: Topic, **values: object) -> str:
        return web_url(template.format_map({**topic, **values}), self.profile.origin) or template


def spread(items: Sequence[T]) -> list[T]:
    """The items in an order of which every beginning covers the whole evenly."""
    return [items[n] for n in sorted(range(len(items)), key=lambda n: n * _GOLDEN % 1)]


def _created(match: re.Match[str]) -> date | None:
    digits = match.groupdict().get("created")
    return day_of(f"20{digits[-6:]}") if digits else None
