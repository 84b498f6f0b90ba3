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

from vnfake.crawl.policy import ROBOT_NAME, Dropped, FetchError, Forbidden, Policy, Transient
from vnfake.crawl.wire import NO_CONNECTION, Reply, Wire
from vnfake.extract.urls import host_of, origin_of, web_url

MOST_REFUSALS = 5  # answers of 403 or 429, among a host's last ten
MOST_SILENCES = 9  # tries in a row that end in a time-out or without a connection
ROBOTS_CHARACTERS = 512_000  # the least that RFC 9309 lets a crawler read

_REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True, slots=True)
class Page:
    """``url`` is where the redirects ended."""

    url: str
    text: str


Get = Callable[[str], Awaitable[Page]]


@dataclass(slots=True)
class _Host:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)  # one request at a time
    crawl_delay: float = 0.0
    ready_at: float = 0.0
    refusals: deque[bool] = field(default_factory=lambda: deque(maxlen=10))
    silences: int = 0
    dropped: str = ""


class Client:
    """Use it in an ``async with`` block."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._wire = Wire(policy)
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._robots: dict[str, Protego | str] = {}  # by origin: the rules, or why there are none
        self._reading_robots: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._wire.close()

    async def get(self, url: str) -> Page:
        """Raises FetchError. Every hop of a redirect meets the same rules as the first."""
        return await self._follow(url, obey_robots=True)

    async def _follow(self, url: str, *, obey_robots: bool) -> Page:
        target = web_url(url)
        for _ in range(self._policy.max_redirects + 1):
            if target is None:
                raise Forbidden("not an http or https address")
            if obey_robots and not (await self._rules(target)).can_fetch(target, ROBOT_NAME):
                raise Forbidden("refused by robots.txt")
            reply = await self._request(target)
            if reply.status == 200:
                _, text = html_to_unicode(reply.headers.get("content-type"), reply.body)
                return Page(target, self._policy.unmirror(text))
            if reply.status not in _REDIRECTS or "location" not in reply.headers:
                raise FetchError(f"HTTP {reply.status}", reply.status)
            target = web_url(self._policy.unmirror(reply.headers["location"]), target)
        raise FetchError("too many redirects")

    async def _rules(self, url: str) -> Protego:
        """As RFC 9309 has it: no file allows everything, and one that cannot be read, nothing."""
        origin = origin_of(url)
        async with self._reading_robots[origin]:
            if origin not in self._robots:
                self._robots[origin] = await self._read_robots(origin)
        if isinstance(rules := self._robots[origin], str):
            raise Dropped(rules, url)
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

    async def _request(self, url: str) -> Reply:
        host = self._hosts[host_of(url)]
        async with host.turn:
            for attempt in range(self._policy.tries - 1):
                try:
                    return await self._try(host, url, attempt)
                except Transient:
                    continue
            return await self._try(host, url, self._policy.tries - 1)

    async def _try(self, host: _Host, url: str, attempt: int) -> Reply:
        wait = host.ready_at - time.monotonic()
        if wait > self._policy.longest_wait and not host.dropped:
            host.dropped = f"the host asks for a pause of {wait:,.0f} s"
        if host.dropped:
            raise Dropped(host.dropped, url)
        await asyncio.sleep(wait)
        pause = max(self._policy.delay, host.crawl_delay)
        host.ready_at = time.monotonic() + pause
        try:
            # An uncompressed retry is reported to get past Tuổi Trẻ's cut responses.
            reply = await self._wire.get(self._policy.route(url), compressed=attempt == 0)
            _judge(host, reply)
        except Transient as error:
            host.ready_at = max(host.ready_at, time.monotonic() + pause * 2**attempt)
            host.silences += error.reason.startswith((NO_CONNECTION, "timed out"))
            if host.silences >= MOST_SILENCES:
                host.dropped = f"the host stopped answering ({error.reason})"
            raise
        return reply


def _judge(host: _Host, reply: Reply) -> None:
    """Note what the reply says about the host, and raise Transient if it invites a retry."""
    host.silences = 0
    host.refusals.append(reply.status in (403, 429))
    if sum(host.refusals) >= MOST_REFUSALS:
        host.dropped = f"the host refused {MOST_REFUSALS} requests (HTTP {reply.status})"
    if reply.status >= 300:
        asked = retry_after(reply.headers.get("retry-after", ""))
        host.ready_at = max(host.ready_at, time.monotonic() + asked)
    if reply.status in (408, 429) or reply.status >= 500:
        raise Transient(f"HTTP {reply.status}", reply.status)


def retry_after(value: str) -> float:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    try:
        moment = parsedate_tz(value)
        return max(0.0, mktime_tz(moment) - time.time() if moment else float(int(value)))
    except (ValueError, OverflowError):
        return 0.0
