"""A whole crawl: a lane for each site, and a verdict on each at the end."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterable, Sequence

from vnfake.crawl.client import Client
from vnfake.crawl.finder import Finder
from vnfake.crawl.lane import Lane, Task
from vnfake.crawl.ledger import Ledger
from vnfake.crawl.options import DEFAULT_LIMIT, Options, Plan
from vnfake.crawl.report import CrawlReport, SiteReport
from vnfake.crawl.spider import run_spider
from vnfake.crawl.url_list import Wanted, read_urls
from vnfake.extract.fields import ESSENTIAL
from vnfake.extract.profile import Profile, profile_for
from vnfake.extract.urls import host_of
from vnfake.progress import track
from vnfake.store import Workspace

FEWEST_TO_JUDGE = 5  # pages; a run that read fewer is judged with the last ones before it


def crawl(workspace: Workspace, options: Options) -> CrawlReport:
    """Fetch what the corpus lacks, committing each article as it comes.

    A site that fails does not raise: its error is in the report, and the other sites go on.
    """
    plan = Plan(options)
    wanted = read_urls(options.urls) if options.urls else []
    with Ledger(workspace) as ledger:
        lanes = asyncio.run(_run(plan, wanted, ledger))
        for lane in lanes:
            _judge_selectors(lane, ledger)
    sites = [lane.task.report for lane in lanes]
    errors = [f"{site.site}: {error}" for site in sites for error in site.errors]
    if wanted and not any(site.articles for site in sites):
        errors.append(f"No address in {options.urls} gave an article. The summary says why.")
    return CrawlReport(sites, errors)


async def _run(plan: Plan, wanted: Sequence[Wanted], ledger: Ledger) -> list[Lane]:
    async with Client(plan.policy.trusting(item.url for item in wanted if item.typed)) as client:
        finders = [Finder(site, client.get, SiteReport(site.name)) for site in plan.sites]
        tasks = [*(_site_task(plan, finder) for finder in finders), *_list_tasks(plan, wanted)]
        with track("Crawling", len(wanted) or sum(task.limit or 0 for task in tasks)) as advance:
            lanes = [Lane(task, plan, ledger, advance) for task in tasks]
            await run_spider(lanes, client)
    for finder in finders:
        _judge_yield(finder)
    return lanes


def _site_task(plan: Plan, finder: Finder) -> Task:
    site = finder.profile
    topics = plan.topics(site)
    urls = finder.archived(topics, plan.period) if plan.period else finder.recent(topics)
    # Sitemaps mix all topics, so the article's own category has to decide.
    by_category = plan.period and plan.options.topics and not site.archive.day
    return Task(
        report=finder.report,
        profile=site,
        wanted=(Wanted(url) async for url in urls),
        listed=True,
        limit=plan.options.limit or DEFAULT_LIMIT,
        categories=[topic["category"] for topic in topics] if by_category else (),
    )


def _list_tasks(plan: Plan, wanted: Iterable[Wanted]) -> list[Task]:
    by_site: defaultdict[str, list[Wanted]] = defaultdict(list)
    profiles: dict[str, Profile] = {}
    for item in wanted:
        if profile := profile_for(item.url, plan.profiles):
            profiles[profile.name] = profile
        by_site[profile.name if profile else host_of(item.url)].append(item)
    return [
        Task(
            report=SiteReport(site),
            profile=profiles.get(site),
            wanted=_one_by_one(items),
            listed=False,
            limit=plan.options.limit,
        )
        for site, items in by_site.items()
    ]


async def _one_by_one(items: Iterable[Wanted]) -> AsyncIterator[Wanted]:
    for item in items:
        yield item


def _judge_yield(finder: Finder) -> None:
    report = finder.report
    if finder.sections_read and not finder.sections_with_links:
        report.errors.append(
            "`listing.links` and `article_url` match nothing on its section pages. "
            "Update them in its profile."
        )
    if not report.articles and not report.errors:
        report.errors.append(
            f"No article was obtained. `vnfake crawl --check --site {finder.profile.source}` "
            "tests the profile; with --since or --until, try other dates."
        )


def _judge_selectors(lane: Lane, ledger: Ledger) -> None:
    """Stored outcomes decide, so a broken profile is still an error on a run that fetches none."""
    profile, report = lane.task.profile, lane.task.report
    if profile is None:
        return
    recent = ledger.last_missed(report.site, profile.version, max(lane.pages_read, FEWEST_TO_JUDGE))
    for name, misses in Counter(name for missed in recent for name in missed).items():
        finding = f"`article.{name}` found nothing on {misses} of the last {len(recent)} pages."
        if name in ESSENTIAL and 2 * misses > len(recent):
            report.errors.append(
                f"{finding} Update its profile, then test it with "
                f"`vnfake crawl --check --site {profile.source}`."
            )
        elif misses == len(recent) >= FEWEST_TO_JUDGE:
            report.warnings.append(finding)
