"""The one Scrapy spider. It runs the lanes side by side, and downloads through the client."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerRunner
from scrapy.http import Response
from scrapy.settings import default_settings

from vnfake.crawl.client import Client, Page
from vnfake.crawl.lane import Lane
from vnfake.crawl.policy import FetchError
from vnfake.crawl.url_list import Wanted

HOSTS_AT_ONCE = 16


class NewsSpider(Spider):
    """Each page, or failure to get it, leads to the one next request of its lane."""

    name = "vnfake"
    lanes: Sequence[Lane]

    async def start(self) -> AsyncIterator[Request]:
        for opening in asyncio.as_completed([self._next(lane) for lane in self.lanes]):
            for request in await opening:
                yield request

    async def read(self, response: Response, lane: Lane, wanted: Wanted) -> list[Request]:
        result = response.meta.pop("result")
        if isinstance(result, Page):
            lane.arrived(wanted, result)
        elif isinstance(result, FetchError):
            lane.failed(wanted, result)
        else:
            raise result
        return await self._next(lane)

    async def _next(self, lane: Lane) -> list[Request]:
        if (wanted := await lane.next()) is None:
            return []
        arguments = {"lane": lane, "wanted": wanted}
        return [Request(wanted.url, self.read, cb_kwargs=arguments, dont_filter=True)]


class _ThroughClient:
    """The only downloader middleware. It answers every request, so none gets past the policy."""

    def __init__(self, client: Client) -> None:
        self._client = client

    @classmethod
    def from_crawler(cls, crawler: Any) -> "_ThroughClient":
        return cls(crawler.spider.client)

    async def process_request(self, request: Request) -> Response:
        try:
            request.meta["result"] = await self._client.get(request.cb_kwargs["wanted"].url)
        except Exception as error:  # Scrapy would only log it; the spider decides
            request.meta["result"] = error
        return Response(request.url, request=request)


_SETTINGS = {
    "TWISTED_REACTOR_ENABLED": False,  # a reactor runs once in a process; asyncio runs again
    "CONCURRENT_REQUESTS": HOSTS_AT_ONCE,
    "DOWNLOADER_MIDDLEWARES_BASE": {},
    "DOWNLOADER_MIDDLEWARES": {_ThroughClient: 0},
    "DOWNLOAD_HANDLERS": dict.fromkeys([*default_settings.DOWNLOAD_HANDLERS_BASE, "ftps"]),
    "SPIDER_MIDDLEWARES_BASE": {},
    "EXTENSIONS_BASE": {},  # among them are consoles that listen on a port
}


async def run_spider(lanes: Sequence[Lane], client: Client) -> None:
    """Return when every lane has ended. An error in any of them is raised here."""
    logging.getLogger("scrapy").setLevel(logging.CRITICAL)
    crawler = AsyncCrawlerRunner(_SETTINGS).create_crawler(NewsSpider)
    broken: asyncio.Future[Any] = asyncio.Future()

    def on_error(failure: Any) -> None:
        if not broken.done():
            broken.set_result(failure.value)

    crawler.signals.connect(on_error, signals.spider_error)
    crawling: asyncio.Future[Any] = asyncio.ensure_future(
        crawler.crawl_async(lanes=lanes, client=client)
    )
    await asyncio.wait([crawling, broken], return_when=asyncio.FIRST_COMPLETED)
    if broken.done():
        raise broken.result()
    crawling.result()
