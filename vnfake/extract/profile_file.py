"""Reading a profile from TOML. Every mistake is named with its file and key."""

import difflib
import hashlib
import re
import tomllib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from vnfake.errors import VnfakeError
from vnfake.extract.profile import Archive, Layout, Listing, Profile, Selectors, Topic
from vnfake.extract.selectors import Selector
from vnfake.extract.urls import is_home, origin_of, web_url
from vnfake.resources import bundled
from vnfake.store import LABELS

Check = Callable[[str, Any], Any]  # takes a key and its value; raises ValueError


@cache
def bundled_profiles() -> tuple[Profile, ...]:
    return tuple(map(read_profile, sorted(bundled("crawlers").glob("*.toml"), reverse=True)))


def read_profile(path: Path) -> Profile:
    try:
        raw = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        settings = _PROFILE("", raw)
        settings["topics"] = settings.get("topics") or {"all": {}}
        version = hashlib.sha256(repr(raw).encode()).hexdigest()[:16]
        defaults = {"title": path.stem, "not_article": {}}
        source = path.stem if path.parent == bundled("crawlers") else str(path)
        profile = Profile(name=path.stem, source=source, version=version, **defaults | settings)
        _check_addresses(profile)
    except UnicodeDecodeError as error:
        raise VnfakeError(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise VnfakeError(
            f"{path} is not a valid profile: {error}. docs/crawling.md lists the keys, and "
            f"{bundled('crawlers') / 'dantri.toml'} is a short example."
        ) from error
    return profile


def _check_addresses(profile: Profile) -> None:
    listing, archive = profile.listing, profile.archive
    if not (listing.first or listing.feed):
        raise ValueError("`listing` needs `first` or `feed`")
    if (listing.first or archive.day) and not listing.links:
        raise ValueError("`listing.links` is missing")
    if archive.sitemap_file and not {"year", "month"} <= set(archive.sitemap_file.groupindex):
        raise ValueError("`archive.sitemap_file` needs the groups (?P<year>…) and (?P<month>…)")
    for key, template, given in (
        ("listing.first", listing.first, ()),
        ("listing.feed", listing.feed, ()),
        ("listing.pages", listing.pages, ("page",)),
        ("archive.day", archive.day, ("day", "start", "end")),
    ):
        used = {name for _, name, _, _ in Formatter().parse(template) if name is not None}
        if template and given and used.isdisjoint(given):
            raise ValueError(f"`{key}` needs {{{given[0]}}} in it")
        for name, topic in profile.topics.items():
            if unknown := used - {*topic, *given}:
                raise ValueError(f"`{key}` uses {{{min(unknown)}}}, which topic `{name}` lacks")


def _table(build: Callable[..., Any], *required: str, **checks: Check) -> Check:
    def check(key: str, value: Any) -> Any:
        prefix = f"{key}." if key else ""
        for name in _typed(key, value, dict, "a table"):
            if name not in checks:
                close = difflib.get_close_matches(name, checks, 1)
                hint = f"did you mean `{close[0]}`?" if close else "one of " + ", ".join(checks)
                raise ValueError(f"`{prefix}{name}` is not a key ({hint})")
        for name in required:
            if name not in value:
                raise ValueError(f"`{prefix}{name}` is missing")
        return build(**{name: checks[name](prefix + name, value[name]) for name in value})

    return check


def _each(check: Check) -> Check:
    """One value or a list of them."""

    def each(key: str, value: Any) -> tuple[Any, ...]:
        if value == []:
            raise ValueError(f"`{key}` is empty")
        return tuple(check(key, item) for item in (value if isinstance(value, list) else [value]))

    return each


def _named(check: Check) -> Check:
    """A table whose keys are the user's own."""

    def named(key: str, value: Any) -> Mapping[str, Any]:
        items = _typed(key, value, dict, "a table").items()
        return {name: check(f"{key}.{name}", item) for name, item in items}

    return named


def _typed(key: str, value: Any, kind: Any, described: str) -> Any:
    if not isinstance(value, kind) or value == "":
        raise ValueError(f"`{key}` must be {described}, not {value!r}")
    return value


def _text(key: str, value: Any) -> str:
    return _typed(key, value, str, "text in quotes")


def _origin(key: str, value: Any) -> str:
    url = web_url(_text(key, value))
    if not url or not is_home(url):
        raise ValueError(f"`{key}` must be like https://example.vn, not {value!r}")
    return origin_of(url)


def _label(key: str, value: Any) -> str:
    if value not in LABELS:
        raise ValueError(f"`{key}` must be real or fake, not {value!r}")
    return value


def _parsed(parse: Callable[[str], Any], described: str) -> Check:
    def check(key: str, value: Any) -> Any:
        source = _text(key, value)
        try:
            return parse(source)
        except (ValueError, OverflowError, re.error) as error:
            raise ValueError(f"`{key}`: {source!r} is not {described} ({error})") from error

    return check


def _template(source: str) -> str:
    if not source.startswith(("/", "http://", "https://")):
        raise ValueError("it must begin with / or http")
    for _, name, style, conversion in Formatter().parse(source):
        if conversion or (style and name != "day"):
            raise ValueError("only {day} takes a format")
    return source


def _topic(key: str, value: Any) -> Topic:
    return _named(lambda k, v: str(_typed(k, v, str | int, "text or a number")))(key, value)


_pattern = _parsed(re.compile, "a regular expression")
_address = _parsed(_template, "an address")
_selectors: Callable[[str, Any], Selectors] = _each(_parsed(Selector, "a selector"))
_FIELDS = ("title", "lead", "body", "published", "author", "category", "original", "outlet", "drop")

_PROFILE = _table(
    dict,
    *("origin", "article_url", "listing", "article"),
    title=_text,
    origin=_origin,
    hosts=_each(_text),
    default=lambda key, value: _typed(key, value, bool, "true or false"),
    assume=_label,
    article_url=_each(_pattern),
    topics=_named(_topic),
    listing=_table(
        Listing, first=_address, links=_selectors, next=_selectors, pages=_address, feed=_address
    ),
    archive=_table(Archive, day=_address, sitemap=_address, sitemap_file=_pattern),
    article=_table(
        Layout, "title", "body", lead_prefix=_pattern, **dict.fromkeys(_FIELDS, _selectors)
    ),
    not_article=_named(_selectors),
)
