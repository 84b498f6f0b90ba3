"""The one way that vnfake gets a page: robots.txt, pace, retries and redirects, host by host."""

import asyncio
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from typing import Self

from protego import Protego
from w3lib.encoding import html_to_unicode

from vnfake.crawl.policy import ROBOT_NAME, FetchError, Forbidden, HostDropped, Policy, Transient
from vnfake.crawl.transport import NO_CONNECTION, Response, Transport
from vnfake.extract.urls import host_of, origin_of, web_url

HOSTS_AT_ONCE = 16
RECENT_ANSWERS = 10
MAX_REFUSALS = 5  # answers of 403 or 429, among a host's recent ones
MAX_TIMEOUTS = 9  # tries in a row that end in a time-out or without a connection
ROBOTS_CHARACTERS = 512_000  # the least that RFC 9309 lets a crawler read

_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True, slots=True)
class Page:
    """A fetched page. ``url`` is where the redirects ended."""

    url: str
    text: str


GetPage = Callable[[str], Awaitable[Page]]


@dataclass(slots=True)
class _HostState:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)  # one request at a time
    crawl_delay: float = 0.0
    ready_at: float = 0.0
    refusals: deque[bool] = field(default_factory=lambda: deque(maxlen=RECENT_ANSWERS))
    timeouts: int = 0
    dropped: str = ""  # why the host is left alone for the rest of the run


class Client:
    """Fetches pages under a policy. Use it in an ``async with`` block."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._transport = Transport(policy)
        self._slots = asyncio.Semaphore(HOSTS_AT_ONCE)
        self._hosts: defaultdict[str, _HostState] = defaultdict(_HostState)
        self._robots: dict[str, Protego | str] = {}  # by origin: the rules, or why there are none
        self._reading_robots: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.close()

    async def get(self, url: str) -> Page:
        """Fetch a page, or raise FetchError. Each redirect is checked like the first address."""
        async with self._slots:
            return await self._follow(url, obey_robots=True)

    async def _follow(self, url: str, *, obey_robots: bool) -> Page:
        target = web_url(url)
        for _ in range(self._policy.max_redirects + 1):
            if target is None:
                raise Forbidden("not an http or https address")
            if obey_robots and not (await self._rules(target)).can_fetch(target, ROBOT_NAME):
                raise Forbidden("refused by robots.txt")
            response = await self._request(target)
            if response.status == 200:
                _, text = html_to_unicode(response.headers.get("content-type"), response.body)
                return Page(target, self._policy.unmirror(text))
            if response.status not in _REDIRECTS or "location" not in response.headers:
                raise FetchError(f"HTTP {response.status}", response.status)
            target = web_url(self._policy.unmirror(response.headers["location"]), target)
        raise FetchError("too many redirects")

    async def _rules(self, url: str) -> Protego:
        """The robots.txt rules. By RFC 9309, no file allows all, and an unreadable one nothing."""
        origin = origin_of(url)
        async with self._reading_robots[origin]:
            if origin not in self._robots:
                self._robots[origin] = await self._read_robots(origin)
        if isinstance(rules := self._robots[origin], str):
            raise HostDropped(rules, url)
        self._hosts[host_of(url)].crawl_delay = rules.crawl_delay(ROBOT_NAME) or 0.0
        return rules

    async def _read_robots(self, origin: str) -> Protego | str:
        try:
            page = await self._follow(f"{origin}/robots.txt", obey_robots=False)
        except Forbidden:
            raise
        except FetchError as error:
            if error.status and error.status < 500 and error.status != 429:
                return Protego.parse("")
            return f"robots.txt could not be read: {error.reason}"
        return Protego.parse(page.text[:ROBOTS_CHARACTERS])

    async def _request(self, url: str) -> Response:
        """Request one address, trying again after transient errors."""
        host = self._hosts[host_of(url)]
        async with host.lock:
            for attempt in range(self._policy.tries - 1):
                try:
                    return await self._attempt(host, url, attempt)
                except Transient:
                    continue
            return await self._attempt(host, url, self._policy.tries - 1)

    async def _attempt(self, host: _HostState, url: str, attempt: int) -> Response:
        """Wait until the host may be asked again, and ask it once."""
        wait = host.ready_at - time.monotonic()
        if wait > self._policy.longest_wait and not host.dropped:
            host.dropped = f"the host asks for a pause of {wait:,.0f} s"
        if host.dropped:
            raise HostDropped(host.dropped, url)
        await asyncio.sleep(wait)
        pause = max(self._policy.delay, host.crawl_delay)
        host.ready_at = time.monotonic() + pause
        try:
            # An uncompressed retry is reported to get past Tuổi Trẻ's cut responses.
            response = await self._transport.get(self._policy.route(url), compressed=attempt == 0)
            _note_response(host, response)
        except Transient as error:
            host.ready_at = max(host.ready_at, time.monotonic() + pause * 2**attempt)
            host.timeouts += error.reason.startswith((NO_CONNECTION, "timed out"))
            if host.timeouts >= MAX_TIMEOUTS:
                host.dropped = f"the host stopped answering ({error.reason})"
            raise
        return response


def _note_response(host: _HostState, response: Response) -> None:
    """Update the host's state from a response, and raise Transient if a retry may help."""
    host.timeouts = 0
    host.refusals.append(response.status in (403, 429))
    if sum(host.refusals) >= MAX_REFUSALS:
        host.dropped = f"the host refused {MAX_REFUSALS} requests (HTTP {response.status})"
    if response.status >= 300:
        asked = retry_after(response.headers.get("retry-after", ""))
        host.ready_at = max(host.ready_at, time.monotonic() + asked)
    if response.status in (408, 429) or response.status >= 500:
        raise Transient(f"HTTP {response.status}", response.status)


def retry_after(value: str) -> float:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    try:
        moment = parsedate_tz(value)
        return max(0.0, mktime_tz(moment) - time.time() if moment else float(int(value)))
    except (ValueError, OverflowError):
        return 0.0
