"""A whole crawl: all sites side by side, and then the merge of VFND."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Sequence

from vnfake.crawl.client import Client
from vnfake.crawl.concurrency import run_blocking, run_together
from vnfake.crawl.diagnosis import diagnose_discovery, diagnose_selectors
from vnfake.crawl.discovery import Discovery
from vnfake.crawl.history import CrawlHistory
from vnfake.crawl.options import DEFAULT_LIMIT, CrawlOptions, CrawlScope
from vnfake.crawl.report import CrawlReport, SiteReport
from vnfake.crawl.site_crawl import SiteCrawl, SiteJob
from vnfake.crawl.url_list import Target, read_urls
from vnfake.errors import VnfakeError
from vnfake.extract.profile import Profile, profile_for
from vnfake.extract.urls import host_of
from vnfake.ingest.sources import import_sources
from vnfake.progress import track
from vnfake.store import Workspace
from vnfake.store.search_index import update_index


def crawl(workspace: Workspace, options: CrawlOptions, *, vfnd: str | None = "vfnd") -> CrawlReport:
    """Fetch the articles that the corpus lacks, then merge the labelled data set VFND.

    Each article is committed as it arrives, so a crawl that is stopped loses nothing. A site that
    fails raises no exception: its error is in the report, and the other sites go on.

    Parameters
    ----------
    workspace : Workspace
        Where the articles are stored. It is created if it does not exist.
    options : CrawlOptions
        The sites, topics, dates and limits.
    vfnd : str or None
        The path of a copy of VFND, ``"vfnd"`` to download it if the corpus lacks it, or None to
        leave it out.

    Returns
    -------
    CrawlReport
        The counts for each site, the report of VFND's import, and all errors.

    Raises
    ------
    VnfakeError
        If the options, a profile or the list of addresses is wrong. Nothing is fetched then.
    """
    scope = CrawlScope(options)
    targets = read_urls(options.urls) if options.urls else []
    sites = run_blocking(_crawl_sites(workspace, scope, targets))
    update_index(workspace)

    errors = [f"{site.site}: {error}" for site in sites for error in site.errors]
    if targets and not any(site.articles for site in sites):
        errors.append(f"No address in {options.urls} gave an article. The summary says why.")

    imported = None
    if vfnd is not None and not (vfnd == "vfnd" and _holds_vfnd(workspace)):
        try:
            imported = import_sources(workspace, [vfnd])[0]
        except VnfakeError as error:
            errors.append(
                f"VFND was not merged, and the crawled articles are kept. {error} "
                "To crawl without it, add --no-vfnd."
            )
    return CrawlReport(sites, imported, errors)


async def _crawl_sites(
    workspace: Workspace, scope: CrawlScope, targets: Sequence[Target]
) -> list[SiteReport]:
    policy = scope.policy.trusting(target.url for target in targets if target.trusted)
    async with Client(policy) as client:
        discoveries = [Discovery(site, client.get, SiteReport(site.name)) for site in scope.sites]
        jobs = [_discovery_job(scope, discovery) for discovery in discoveries]
        jobs += _url_list_jobs(scope, targets)
        total = len(targets) or sum(job.limit or 0 for job in jobs)

        with CrawlHistory(workspace) as history, track("Crawling", total) as advance:
            site_crawls = [SiteCrawl(job, scope, history, advance) for job in jobs]
            await run_together(site_crawl.run(client.get) for site_crawl in site_crawls)
            for discovery in discoveries:
                diagnose_discovery(discovery)
            for site_crawl in site_crawls:
                diagnose_selectors(site_crawl, history)
    return [job.report for job in jobs]


def _discovery_job(scope: CrawlScope, discovery: Discovery) -> SiteJob:
    """The job of a site whose addresses come from its own listings or archive."""
    site = discovery.profile
    topics = scope.topics(site)
    urls = discovery.archived(topics, scope.period) if scope.period else discovery.recent(topics)
    # Sitemaps mix all topics, so the article's own category has to decide.
    by_category = scope.period and scope.options.topics and not site.archive.day
    return SiteJob(
        report=discovery.report,
        profile=site,
        targets=(Target(url) async for url in urls),
        discovered=True,
        limit=scope.options.limit or DEFAULT_LIMIT,
        categories=[topic["category"] for topic in topics] if by_category else (),
    )


def _url_list_jobs(scope: CrawlScope, targets: Iterable[Target]) -> list[SiteJob]:
    """One job for each site in the user's list of addresses."""
    by_site: defaultdict[str, list[Target]] = defaultdict(list)
    profiles: dict[str, Profile] = {}
    for target in targets:
        if profile := profile_for(target.url, scope.profiles):
            profiles[profile.name] = profile
        by_site[profile.name if profile else host_of(target.url)].append(target)
    return [
        SiteJob(
            report=SiteReport(site),
            profile=profiles.get(site),
            targets=_as_async(site_targets),
            discovered=False,
            limit=scope.options.limit,
        )
        for site, site_targets in by_site.items()
    ]


async def _as_async(targets: Iterable[Target]) -> AsyncIterator[Target]:
    for target in targets:
        yield target


def _holds_vfnd(workspace: Workspace) -> bool:
    with workspace.corpus(create=True) as corpus:
        return any(origin.key == "vfnd" and size for origin, size in corpus.imports().items())
