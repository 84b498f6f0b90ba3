"""The rules of every request: who we say we are, how fast we go, and where we may connect."""

import ipaddress
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import httpx

from vnfake import __version__
from vnfake.errors import VnfakeError
from vnfake.extract.urls import host_of, path_of, web_url

ROBOT_NAME = "vnfake"  # robots.txt is read for this name whatever the identity
OWN_IDENTITY = f"{ROBOT_NAME}/{__version__}"

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class FetchError(VnfakeError):
    """A page could not be fetched. ``reason`` is short, and the same for similar failures."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.status = status


class Transient(FetchError):
    """A failure that may not happen again, so the request is worth another try."""


class Forbidden(FetchError):
    """The policy or robots.txt forbids the address, so it was never requested."""


class HostDropped(FetchError):
    """The host of ``url`` is left alone for the rest of the run."""

    def __init__(self, reason: str, url: str) -> None:
        super().__init__(reason)
        self.url = url


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    """The limits of all requests. Times are in seconds.

    ``identity`` is the User-Agent header. A host that asks for a pause above ``longest_wait`` is
    dropped. ``trusted`` holds the (host, port) pairs that the user named, which may be private.
    ``mirrors`` maps a site's origin to the address that is asked in its place.
    """

    identity: str = OWN_IDENTITY
    delay: float = 1.0
    timeout: float = 30.0
    tries: int = 3
    longest_wait: float = 300.0
    max_bytes: int = 20_000_000
    max_redirects: int = 8
    trusted: frozenset[tuple[str, int]] = frozenset()
    mirrors: Mapping[str, str] = field(default_factory=dict)

    def trusting(self, urls: Iterable[str]) -> Self:
        """This policy, also allowing the origins of ``urls`` to be private."""
        named = filter(None, map(_valid_endpoint, urls))
        return replace(self, trusted=self.trusted.union(named))

    def allows(self, host: str, port: int, address: str) -> bool:
        """Whether to connect to ``address``, which the name ``host`` resolved to."""
        return (host, port) in self.trusted or is_public(address)

    def route(self, url: str) -> str:
        """The address to request for ``url``."""
        for origin, mirror in self.mirrors.items():
            if host_of(url) == host_of(origin):
                return mirror + path_of(url)
        return url

    def unmirror(self, text: str) -> str:
        """Put the sites' own addresses in place of any mirror's, so that those get stored."""
        for origin, mirror in self.mirrors.items():
            text = text.replace(f"{mirror}/", f"{origin}/")
        return text


def is_public(address: str) -> bool:
    """Whether an IP address is on the public internet, even if wrapped in an IPv6 address."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        wrapped = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or wrapped:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def browser_identity() -> str:
    """The User-Agent of a desktop browser, since the profiles describe desktop pages."""
    from fake_useragent import UserAgent

    browsers = UserAgent(platforms="desktop", browsers=["Chrome", "Firefox", "Edge"])
    return browsers.random.strip('"')  # its list comes from logs, where a name may be quoted


def endpoint(url: httpx.URL) -> tuple[str, int]:
    """The host, in ASCII, and the port."""
    return url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)


def _valid_endpoint(url: str) -> tuple[str, int] | None:
    try:
        return endpoint(httpx.URL(web_url(url) or ""))
    except (httpx.InvalidURL, UnicodeError):
        return None
