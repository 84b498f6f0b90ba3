"""Trying a few pages of each site, to say which part of its profile broke. Nothing is stored."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from vnfake.crawl.client import Client
from vnfake.crawl.finder import Finder
from vnfake.crawl.options import BadOption, Options, Plan
from vnfake.crawl.policy import Dropped, FetchError
from vnfake.crawl.report import SiteReport
from vnfake.extract.article import NotAnArticle, extract
from vnfake.extract.fields import CHECKED
from vnfake.extract.profile import Profile

PAGES = 3  # articles to read
MOST_TRIES = 10  # pages to fetch for them


@dataclass(frozen=True, slots=True)
class Finding:
    """``part`` is a key of the profile, or ``site`` where the site could not be reached."""

    part: str
    ok: bool
    detail: str


@dataclass(slots=True)
class SiteCheck:
    site: str
    findings: list[Finding] = field(default_factory=list)

    @property
    def broken(self) -> list[str]:
        return [finding.part for finding in self.findings if not finding.ok]


def check(options: Options) -> list[SiteCheck]:
    """If the options give a period, the archive is tried too, and its pages are the ones read."""
    if options.urls:
        raise BadOption("--check tries the sites' own lists. Leave out --urls.")
    plan = Plan(options)

    async def check_all() -> list[SiteCheck]:
        async with Client(plan.policy) as client:
            return await asyncio.gather(*(_check(site, plan, client) for site in plan.sites))

    return asyncio.run(check_all())


async def _check(site: Profile, plan: Plan, client: Client) -> SiteCheck:
    result, topics = SiteCheck(site.name), plan.topics(site)
    recent = Finder(site, client.get, SiteReport(site.name))
    try:
        urls = await _some(recent.recent(topics), MOST_TRIES)
        listed = bool(recent.sections_with_links if site.listing.first else urls)
        part = "listing.links" if recent.sections_read else "listing"
        result.findings.append(_found(part, listed, recent.report))
        if plan.period:
            archive = Finder(site, client.get, SiteReport(site.name))
            old = await _some(archive.archived(topics, plan.period), PAGES)
            result.findings.append(_found("archive", bool(old), archive.report))
            urls = old + urls
        result.findings += await _check_fields(site, urls, client) if urls else []
    except Dropped as error:
        result.findings.append(Finding("site", False, error.reason))
    return result


async def _some(urls: AsyncIterator[str], most: int) -> list[str]:
    found: list[str] = []
    while len(found) < most and (url := await anext(urls, None)):
        found.append(url)
    return found


def _found(part: str, ok: bool, report: SiteReport) -> Finding:
    detail = "leads to articles" if ok else "; ".join(report.failed) or "no article's link found"
    return Finding(part, ok, detail)


async def _check_fields(site: Profile, urls: list[str], client: Client) -> list[Finding]:
    missed: dict[str, tuple[str, ...]] = {}  # by page
    others: dict[str, str] = {}  # a page for each reason why some were not read
    for url in urls:
        if len(missed) == PAGES:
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
        return [Finding("article", False, "; ".join(f"{why}: {at}" for why, at in others.items()))]

    findings = []
    for name in (name for name in CHECKED if getattr(site.article, name)):
        without = [url for url, names in missed.items() if name in names]
        detail = f"found on {len(missed) - len(without)} of {len(missed)} pages"
        where = f", not on {without[0]}" if without else ""
        findings.append(Finding(f"article.{name}", len(without) < len(missed), detail + where))
    return findings
