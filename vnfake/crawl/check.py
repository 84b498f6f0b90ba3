"""``crawl --check``: trying a few pages of each site, to say which part of its profile broke."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from vnfake.crawl.client import Client
from vnfake.crawl.concurrency import run_blocking, run_together
from vnfake.crawl.discovery import Discovery
from vnfake.crawl.options import BadOption, CrawlOptions, CrawlScope
from vnfake.crawl.policy import FetchError, HostDropped
from vnfake.crawl.report import SiteReport
from vnfake.extract.article import NotAnArticle, extract
from vnfake.extract.fields import CHECKED_FIELDS
from vnfake.extract.profile import Profile

ARTICLES_TO_CHECK = 3
MAX_FETCHES = 10  # pages to try, since some are no articles


@dataclass(frozen=True, slots=True)
class PartCheck:
    """The result for one part: a key of the profile, or ``site`` if it could not be reached."""

    part: str
    ok: bool
    detail: str


@dataclass(slots=True)
class SiteCheck:
    """The results for all parts of one site's profile."""

    site: str
    findings: list[PartCheck] = field(default_factory=list)

    @property
    def broken(self) -> list[str]:
        return [check.part for check in self.findings if not check.ok]


def check_sites(options: CrawlOptions) -> list[SiteCheck]:
    """Try each site's profile, and store nothing.

    If the options give a period, the archive is tried too, and its articles are the ones read.
    """
    if options.urls:
        raise BadOption("--check tries the sites' own lists. Leave out --urls.")
    scope = CrawlScope(options)

    async def check_all() -> list[SiteCheck]:
        async with Client(scope.policy) as client:
            return await run_together(_check_site(site, scope, client) for site in scope.sites)

    return run_blocking(check_all())


async def _check_site(site: Profile, scope: CrawlScope, client: Client) -> SiteCheck:
    result, topics = SiteCheck(site.name), scope.topics(site)
    recent = Discovery(site, client.get, SiteReport(site.name))
    try:
        urls = await _take(recent.recent(topics), MAX_FETCHES)
        listed = bool(recent.sections_with_links if site.listing.first else urls)
        part = "listing.links" if recent.sections_read else "listing"
        result.findings.append(_check_list(part, listed, recent.report))
        if scope.period:
            archive = Discovery(site, client.get, SiteReport(site.name))
            old = await _take(archive.archived(topics, scope.period), ARTICLES_TO_CHECK)
            result.findings.append(_check_list("archive", bool(old), archive.report))
            urls = old + urls
        result.findings += await _check_fields(site, urls, client) if urls else []
    except HostDropped as error:
        result.findings.append(PartCheck("site", False, error.reason))
    return result


async def _take(urls: AsyncIterator[str], count: int) -> list[str]:
    found: list[str] = []
    while len(found) < count and (url := await anext(urls, None)):
        found.append(url)
    return found


def _check_list(part: str, ok: bool, report: SiteReport) -> PartCheck:
    detail = "leads to articles" if ok else "; ".join(report.failed) or "no article's link found"
    return PartCheck(part, ok, detail)


async def _check_fields(site: Profile, urls: list[str], client: Client) -> list[PartCheck]:
    """Read a few articles. A field is broken if it is found on none of them."""
    missed: dict[str, tuple[str, ...]] = {}  # by page
    others: dict[str, str] = {}  # a page for each reason why some were not read
    for url in urls:
        if len(missed) == ARTICLES_TO_CHECK:
            break
        try:
            page = await client.get(url)
            missed[url] = extract(page.text, page.url, [site]).missed
        except NotAnArticle as error:
            others[error.reason] = url
            if error.missed:
                missed[url] = error.missed
        except FetchError as error:
            others[error.reason] = url
    if not missed:
        return [
            PartCheck("article", False, "; ".join(f"{why}: {at}" for why, at in others.items()))
        ]

    findings = []
    for name in (name for name in CHECKED_FIELDS if getattr(site.article, name)):
        without = [url for url, names in missed.items() if name in names]
        detail = f"found on {len(missed) - len(without)} of {len(missed)} pages"
        where = f", not on {without[0]}" if without else ""
        findings.append(PartCheck(f"article.{name}", len(without) < len(missed), detail + where))
    return findings
