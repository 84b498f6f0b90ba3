"""One HTTP exchange under the policy: a checked address, checked TLS, bounded time and size.

This uses httpcore, the layer below httpx. Only there can we make sure that the connection goes to
the IP address that was checked.
"""

import asyncio
import re
import socket
import ssl
import zlib
from dataclasses import dataclass
from typing import Any

import httpcore
import httpx

from vnfake.crawl.policy import FetchError, Forbidden, Policy, Transient

NO_CONNECTION = "no connection"
CONNECT_SECONDS = 10  # for each of a host's addresses

_GZIP = b"\x1f\x8b"
_CUT_SHORT = "response cut short"


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: httpx.Headers
    body: bytes


async def resolve(host: str, port: int) -> list[str]:
    """The IP addresses of a host."""
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


class _CheckedNetwork(httpcore.AsyncNetworkBackend):
    """Looks a name up once and connects to the checked address, so no second answer can differ."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> Any:
        try:
            addresses = await resolve(host, port)
        except (OSError, UnicodeError) as error:
            raise Transient(f"{NO_CONNECTION}: host not found") from error
        if not all(self._policy.allows(host, port, address) for address in addresses):
            raise Forbidden("private address")
        for address in addresses:
            try:
                return await httpcore.AnyIOBackend().connect_tcp(address, port, CONNECT_SECONDS)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        raise Transient(NO_CONNECTION)


class Transport:
    """A pool of connections. It knows nothing of robots.txt, pauses or retries."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._pool = httpcore.AsyncConnectionPool(
            ssl_context=httpx.create_ssl_context(),
            network_backend=_CheckedNetwork(policy),
            max_connections=64,
            keepalive_expiry=5,
        )

    async def close(self) -> None:
        await self._pool.aclose()

    async def get(self, url: str, *, compressed: bool = True) -> Response:
        """Send one request. No redirect is followed, and only status 200 has its body read."""
        try:
            target = httpx.URL(url)
            headers = {
                "Host": target.netloc.decode(),
                "User-Agent": self._policy.identity,
                "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
                "Accept-Language": "vi",
                "Accept-Encoding": "gzip" if compressed else "identity",
            }
            async with (
                asyncio.timeout(self._policy.timeout),
                self._pool.stream("GET", str(target), headers=list(headers.items())) as response,
            ):
                received = httpx.Headers(response.headers)
                body = await self._read(response, received) if response.status == 200 else b""
                return Response(response.status, received, body)
        except TimeoutError as error:
            raise Transient("timed out") from error
        except (httpx.InvalidURL, httpcore.LocalProtocolError, UnicodeError) as error:
            raise Forbidden("not a valid address") from error
        except httpcore.ConnectError as error:  # the socket is open by now, so this is TLS
            if _caused_by(error, ssl.SSLCertVerificationError):
                raise FetchError("TLS certificate not valid") from error
            raise Transient(f"{NO_CONNECTION}: TLS failed") from error
        except (httpcore.NetworkError, httpcore.ProtocolError, OSError, zlib.error) as error:
            raise Transient(_CUT_SHORT) from error

    async def _read(self, response: httpcore.Response, headers: httpx.Headers) -> bytes:
        body = bytearray()
        async for chunk in response.aiter_stream():
            body += chunk
            self._check_size(body)
        encoding = headers.get("content-encoding", "identity").lower()
        if encoding in ("gzip", "x-gzip", "deflate") or body.startswith(_GZIP):
            return self._inflate(body)
        if encoding != "identity":
            raise FetchError("compressed in a way that was not asked for")
        # With no stated length, a dropped connection looks like the end of the page.
        framed = "content-length" in headers or "transfer-encoding" in headers
        if not framed and re.search(rb"(?i)<body", body) and not re.search(rb"(?i)</body", body):
            raise Transient(_CUT_SHORT)
        return bytes(body)

    def _inflate(self, packed: bytearray) -> bytes:
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
        body = inflater.decompress(packed, self._policy.max_bytes + 1)
        self._check_size(body)
        if not inflater.eof:
            raise Transient(_CUT_SHORT)
        return body

    def _check_size(self, body: bytes | bytearray) -> None:
        if len(body) > self._policy.max_bytes:
            raise FetchError(f"larger than {self._policy.max_bytes / 1e6:g} MB")


def _caused_by(error: BaseException | None, kind: type[BaseException]) -> bool:
    while error and not isinstance(error, kind):
        error = error.__cause__ or error.__context__
    return error is not None
