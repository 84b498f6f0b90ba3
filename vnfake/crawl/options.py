"""What the user asks of a crawl, checked before the first request."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from pathlib import Path

from vnfake.crawl.policy import OWN_IDENTITY, Policy, browser_identity
from vnfake.errors import VnfakeError
from vnfake.extract.profile import Profile, Topic
from vnfake.extract.profile_file import bundled_profiles, read_profile
from vnfake.extract.urls import web_url
from vnfake.text.dates import VIETNAM

DEFAULT_LIMIT = 200
EARLIEST = date(2011, 1, 1)  # where Tuổi Trẻ's sitemaps begin

log = logging.getLogger(__name__)


class BadOption(VnfakeError):
    """An option has a wrong value. The command line shows it as a usage error."""


@dataclass(frozen=True, slots=True, kw_only=True)
class CrawlOptions:
    """What to crawl. The fields are the options of ``vnfake crawl``.

    Parameters
    ----------
    sites : sequence of str
        Names of bundled sites, or paths of profiles. If empty, the default sites are crawled.
    topics : sequence of str
        Topic names, or a site's own slugs. If empty, all topics are crawled.
    limit : int, optional
        Articles for each site, counting those already in the corpus. The default is 200, or no
        limit with ``urls``.
    since, until : date, optional
        Search the archives between these days in Vietnam, both included.
    urls : Path, optional
        A file of addresses to fetch in place of the sites' own lists.
    assume : bool
        Whether to give articles the label that their site's profile assumes.
    retry_skipped : bool
        Whether to fetch again what earlier runs skipped.
    browser : bool
        Whether to send a desktop browser's User-Agent in place of vnfake's own.
    delay : float
        Seconds between requests to one host.
    mirrors : mapping of str to str
        For a site's name, the address to ask in place of the site.
    """

    sites: Sequence[str] = ()
    topics: Sequence[str] = ()
    limit: int | None = None
    since: date | None = None
    until: date | None = None
    urls: Path | None = None
    assume: bool = True
    retry_skipped: bool = False
    browser: bool = False
    delay: float = 1.0
    mirrors: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Period:
    """Days in Vietnam, both ends included."""

    since: date
    until: date

    def __contains__(self, day: date | None) -> bool:
        return day is not None and self.since <= day <= self.until


class CrawlScope:
    """The options, checked and resolved into a period, a fetch policy and profiles.

    ``sites`` are the profiles of the sites to visit. ``profiles`` are all that may read a page.
    """

    def __init__(self, options: CrawlOptions) -> None:
        self.options = options
        self.period = _period(options)
        if not options.delay >= 0:
            raise BadOption(f"--delay is a number of seconds, and {options.delay} is not.")
        named = list({profile.name: profile for profile in map(_profile, options.sites)}.values())
        names = {profile.name for profile in named}
        self.profiles = (*named, *(p for p in bundled_profiles() if p.name not in names))
        self.policy = self._policy([p.origin for p in named if p not in bundled_profiles()])
        if options.urls and options.topics:
            raise BadOption("--topic does not apply to --urls. Leave one of them out.")
        chosen = named or [profile for profile in self.profiles if profile.default]
        self.sites = [] if options.urls else self._usable_sites(chosen)

    def topics(self, profile: Profile) -> list[Topic]:
        """The site's topics that were asked for, by name or by the site's own slug."""
        asked = set(self.options.topics)
        chosen: list[Topic] = []
        for name, topic in profile.topics.items():
            if (not asked or asked & {name, topic.get("slug")}) and topic not in chosen:
                chosen.append(topic)
        return chosen

    def _usable_sites(self, sites: list[Profile]) -> list[Profile]:
        """The sites that offer the topics and dates. The others are left out with a warning."""
        known = {name: topic.get("slug") for s in sites for name, topic in s.topics.items()}
        slugs = {topic.get("slug") for site in sites for topic in site.topics.values()}
        if unknown := set(self.options.topics) - {*known, *slugs}:
            raise BadOption(f"There is no topic {min(unknown)!r}. Choose from {', '.join(known)}.")
        unusable = {site.name: why for site in sites if (why := self._why_unusable(site))}
        if len(unusable) == len(sites):
            raise BadOption(f"{'; '.join(unusable.values())}. Change the options, or use --urls.")
        for why in unusable.values():
            log.warning("%s, so it is left out.", why)
        return [site for site in sites if site.name not in unusable]

    def _why_unusable(self, site: Profile) -> str | None:
        topics = self.topics(site)
        if not topics:
            return f"{site.title} has no section for {', '.join(self.options.topics)}"
        if not self.period or site.archive.day:
            return None
        if not site.archive.sitemap:
            return f"{site.title} has no archive to search by date"
        if self.options.topics and not all("category" in topic for topic in topics):
            return f"{site.title} has an archive by sitemap, and its topics name no `category`"
        return None

    def _policy(self, own_origins: list[str]) -> Policy:
        origins = {profile.name: profile.origin for profile in self.profiles}
        mirrors = {}
        for name, address in self.options.mirrors.items():
            if name not in origins or not (url := web_url(address)):
                raise BadOption(
                    f"A mirror is SITE=http://HOST:PORT, with one of {', '.join(origins)} as the "
                    f"site; {name}={address} is not."
                )
            mirrors[origins[name]] = url.rstrip("/")
        identity = browser_identity() if self.options.browser else OWN_IDENTITY
        policy = Policy(identity=identity, delay=self.options.delay, mirrors=mirrors)
        return policy.trusting([*own_origins, *mirrors.values()])


def _profile(site: str) -> Profile:
    known = {profile.name: profile for profile in bundled_profiles()}
    if site in known:
        return known[site]
    if not (path := Path(site).expanduser()).is_file():
        raise BadOption(f"{site} is not a profile's file, nor one of {', '.join(known)}.")
    return read_profile(path)


def _period(options: CrawlOptions) -> Period | None:
    if not (options.since or options.until):
        return None
    today = datetime.now(VIETNAM).date()
    until = min(options.until or today, today)
    since = options.since or min(EARLIEST, until)
    if since > until:
        raise BadOption(f"--since {since} is after {until}. Give an earlier day.")
    return Period(since, until)
