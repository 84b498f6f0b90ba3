"""A file of addresses: one a line, or the JSON Lines of an export."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path

from w3lib.encoding import html_to_unicode

from vnfake.errors import VnfakeError
from vnfake.extract.urls import web_url
from vnfake.store.artefact import MANIFEST

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Target:
    """An address to fetch, with the id that an export gave its article.

    A ``trusted`` address was written by the user, and so may be on a private network. The addresses
    of a release are someone else's data, in its JSON Lines and in its plain list alike.
    """

    url: str
    trusted: bool = False
    id: str = ""


def read_urls(path: Path) -> list[Target]:
    """Read the file, passing over blank lines and comments. One bad line refuses all of it."""
    _, text = html_to_unicode("text/plain; charset=utf-8", path.read_bytes())
    targets: list[Target] = []
    trusted = not path.with_name(MANIFEST).exists()
    without_url = 0
    for number, raw in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        line = raw.strip().lstrip("\ufeff")
        if not line or line.startswith("#") or line.strip('"').lower() in ("url", "link"):
            continue
        try:
            if line.startswith("{"):
                target = _json_target(line)
            else:
                target = Target(_url(line.strip('"')), trusted)
        except (ValueError, RecursionError) as error:
            raise VnfakeError(
                f"{path}, line {number}: {line[:60]!r} is neither an http(s) address nor a JSON "
                "object with one as its `url`. Correct or remove the line; nothing was fetched."
            ) from error
        if target:
            targets.append(target)
        else:
            without_url += 1
    if not targets:
        raise VnfakeError(f"{path} holds no address. Give one a line, or an export's JSON Lines.")
    if without_url:
        log.warning("%s has no `url` in %d of its rows.", path, without_url)
    return targets


def _json_target(line: str) -> Target | None:
    row = json.loads(line)
    return Target(_url(str(row["url"])), id=str(row.get("id") or "")) if row.get("url") else None


def _url(text: str) -> str:
    if len(text.split()) != 1 or not (url := web_url(text)):
        raise ValueError(text)
    return url
