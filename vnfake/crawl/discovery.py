"""Finding the addresses of a site's articles in its listings, feeds and sitemaps.

A list is fetched only when its links are needed. Lists take turns, so that any limit is spread
over the topics and over the period.
"""

import calendar
import re
from collections import deque
from collections.abc import AsyncIterator, Iterable, Sequence
from datetime import date, datetime, time, timedelta
from itertools import product
from typing import TypeVar

from vnfake.crawl.client import GetPage, Page
from vnfake.crawl.listings import feed_links, listing_links, sitemap_entries
from vnfake.crawl.options import Period
from vnfake.crawl.policy import FetchError, HostDropped
from vnfake.crawl.report import SiteReport
from vnfake.extract.profile import Profile, Topic
from vnfake.extract.urls import is_home, web_url
from vnfake.text.dates import VIETNAM, day_of

LINKS_PER_TURN = 5  # articles from one day or sitemap before the next has its turn
MAX_PAGES = 1000  # of one listing
MAX_EMPTY_LISTS = 100  # lists in a row without a new article
SECONDS_PER_DAY = 86_400

Links = AsyncIterator[str]
T = TypeVar("T")

_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Discovery:
    """Yields each address of one site once. Lists that fail are counted in the report."""

    def __init__(self, profile: Profile, get: GetPage, report: SiteReport) -> None:
        self.profile = profile
        self._get = get
        self.report = report
        self._seen: set[str] = set()
        self.sections_read = 0
        self.sections_with_links = 0

    def recent(self, topics: Sequence[Topic]) -> Links:
        """The newest articles, one from each topic in turn."""
        return self._round_robin(map(self._topic_links, topics), 1)

    def archived(self, topics: Sequence[Topic], period: Period) -> Links:
        """The articles of a period, from the site's day pages or else from its sitemaps."""
        if not self.profile.archive.day:
            return self._sitemap_index_links(period)
        length = (period.until - period.since).days + 1
        days = (period.until - timedelta(back) for back in range(length))
        lists = (self._day_links(day, topic) for day, topic in spread(list(product(days, topics))))
        return self._round_robin(lists, LINKS_PER_TURN)

    async def _round_robin(self, lists: Iterable[Links], turn: int) -> Links:
        """Take ``turn`` new links from each list, then go round the unfinished lists again."""
        unopened, waiting = iter(lists), deque[Links]()
        empty_lists = 0
        while (links := next(unopened, None)) or waiting:
            empty_lists += links is not None
            if empty_lists > MAX_EMPTY_LISTS:
                self.report.errors.append(
                    f"{MAX_EMPTY_LISTS} lists in a row held no new article, so the search ended. "
                    "The archive may not reach these dates: try a shorter period."
                )
                return
            links = links or waiting.popleft()
            for _ in range(turn):
                if (url := await self._next_unseen(links)) is None:
                    break
                empty_lists = 0
                yield url
            else:
                waiting.append(links)

    async def _next_unseen(self, links: Links) -> str | None:
        async for url in links:
            if url not in self._seen:
                self._seen.add(url)
                return url
        return None

    async def _topic_links(self, topic: Topic) -> Links:
        listing = self.profile.listing
        if listing.first:
            async for url in self._paged_links(self._fill_template(listing.first, topic), topic):
                yield url
        if listing.feed:
            page = await self._fetch_list(
                self._fill_template(listing.feed, topic), bool(listing.first)
            )
            for url in feed_links(page, self.profile) if page else ():
                yield url

    def _day_links(self, day: date, topic: Topic) -> Links:
        start = int(datetime.combine(day, time(), VIETNAM).timestamp())
        values = {"day": day, "start": start, "end": start + SECONDS_PER_DAY - 1}
        return self._paged_links(
            self._fill_template(self.profile.archive.day, topic, **values), None
        )

    async def _paged_links(self, url: str | None, topic: Topic | None) -> Links:
        """Follow the link to the next page; else, for a topic, number the pages."""
        pages = self.profile.listing.pages
        seen: set[str] = set()
        for number in range(1, MAX_PAGES + 1):
            if not url or not (page := await self._fetch_list(url, number > 1)):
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
                url = self._fill_template(pages, topic, page=number + 1)

    async def _sitemap_index_links(self, period: Period) -> Links:
        if not (
            index := await self._fetch_list(self._fill_template(self.profile.archive.sitemap, {}))
        ):
            return
        files = [url for url in sitemap_entries(index, "sitemap") if self._covers(url, period)]
        for url in self._urls_in_period(index, period):  # a small site has one sitemap and no index
            yield url
        lists = (self._sitemap_links(url, period) for url in spread(files))
        async for url in self._round_robin(lists, LINKS_PER_TURN):
            yield url

    async def _sitemap_links(self, url: str, period: Period) -> Links:
        page = await self._fetch_list(url)
        links = self._urls_in_period(page, period) if page else []
        del page  # hundreds of sitemaps may be waiting for their next turn
        for link in links:
            yield link

    def _urls_in_period(self, sitemap: Page, period: Period) -> list[str]:
        """The sitemap's articles that may be from the period, the likeliest first.

        An article was published after its id was made and before its last change.
        """
        likely: list[str] = []
        changed_later: list[str] = []
        for url, changed in sitemap_entries(sitemap, "url").items():
            if not (match := self.profile.match(url)) or (changed and changed < period.since):
                continue
            if not (created := _created(match)) or created <= period.until:
                (changed_later if changed and changed > period.until else likely).append(url)
        return spread(likely) + changed_later

    def _covers(self, url: str, period: Period) -> bool:
        """Whether a sitemap's file name says that it has articles of the period."""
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

    async def _fetch_list(self, url: str, may_be_absent: bool = False) -> Page | None:
        """Fetch a list. A failure is counted and gives None, unless the whole site is dropped."""
        try:
            page = await self._get(url)
            if is_home(page.url) and not is_home(url):
                raise FetchError("redirected to the home page", 404)
        except FetchError as error:
            if isinstance(error, HostDropped) and self.profile.owns(error.url):
                raise
            if not (may_be_absent and error.status == 404):
                self.report.fail(f"list of articles: {error.reason}")
            return None
        return page

    def _fill_template(self, template: str, topic: Topic, **values: object) -> str:
        return web_url(template.format_map({**topic, **values}), self.profile.origin) or template


def spread(items: Sequence[T]) -> list[T]:
    """The items in an order of which every beginning covers the whole evenly."""
    return [items[n] for n in sorted(range(len(items)), key=lambda n: n * _GOLDEN_RATIO % 1)]


def _created(match: re.Match[str]) -> date | None:
    """The day in an article's address, from the group ``created`` of ``article_url``."""
    digits = match.groupdict().get("created")
    return day_of(f"20{digits[-6:]}") if digits else None
