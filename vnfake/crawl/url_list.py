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
class Wanted:
    """An address to fetch, with the id that an export gave its article.

    Only an address that is ``typed`` counts as named by the user, and so may be private. A
    release is someone else's data, be it its JSON Lines or its plain list.
    """

    url: str
    typed: bool = False
    id: str = ""


def read_urls(path: Path) -> list[Wanted]:
    """Blank lines and comments are passed over. One bad line refuses the whole file."""
    _, text = html_to_unicode("text/plain; charset=utf-8", path.read_bytes())
    wanted: list[Wanted] = []
    typed = not path.with_name(MANIFEST).exists()
    without_url = 0
    for number, raw in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        line = raw.strip().lstrip("\ufeff")
        if not line or line.startswith("#") or line.strip('"').lower() in ("url", "link"):
            continue
        try:
            item = _row(line) if line.startswith("{") else Wanted(_url(line.strip('"')), typed)
        except (ValueError, RecursionError) as error:
            raise VnfakeError(
                f"{path}, line {number}: {line[:60]!r} is neither an http(s) address nor a JSON "
                "object with one as its `url`. Correct or remove the line; nothing was fetched."
            ) from error
        wanted += [item] if item else []
        without_url += item is None
    if not wanted:
        raise VnfakeError(f"{path} holds no address. Give one a line, or an export's JSON Lines.")
    if without_url:
        log.warning("%s has no `url` in %d of its rows.", path, without_url)
    return wanted


def _row(line: str) -> Wanted | None:
    row = json.loads(line)
    return Wanted(_url(str(row["url"])), id=str(row.get("id") or "")) if row.get("url") else None


def _url(text: str) -> str:
    if len(text.split()) != 1 or not (url := web_url(text)):
        raise ValueError(text)
    return url
