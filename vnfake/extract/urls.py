"""Cleaning web addresses and taking them apart."""

import re
from urllib.parse import urljoin, urlsplit

MAX_LENGTH = 4096

_TRACKING = re.compile(r"(?:utm_\w+|fbclid|gclid|zarsrc|gidzl|vn_(?:source|campaign|medium))=")


def web_url(link: str, base: str = "") -> str | None:
    """The absolute http(s) address without fragment or tracking; None for anything else."""
    try:
        parts = urlsplit(urljoin(base, link.strip()))
        parts.port  # noqa: B018 (reading it is what validates it)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname or len(link) > MAX_LENGTH:
        return None
    if re.search(r"[\s@]", parts.netloc):
        return None
    query = "&".join(pair for pair in parts.query.split("&") if not _TRACKING.match(pair))
    return parts._replace(path=parts.path or "/", query=query, fragment="").geturl()


def origin_of(url: str) -> str:
    """Scheme, host and port, such as ``https://tuoitre.vn``."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.lower()}"


def host_of(url: str) -> str:
    """Host and any unusual port, the same for a site's ``www.`` and ``m.`` forms."""
    return re.sub(r"^(?:www|m)\.|:(?:80|443)$", "", urlsplit(url).netloc.lower())


def path_of(url: str) -> str:
    """Path and query."""
    return urlsplit(url)._replace(scheme="", netloc="", fragment="").geturl()


def is_home(url: str) -> bool:
    """Whether the address is a site's home page."""
    return path_of(url) in ("", "/")
