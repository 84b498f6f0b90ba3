"""After a crawl, telling whether a site's profile has stopped matching the site."""

from collections import Counter

from vnfake.crawl.discovery import Discovery
from vnfake.crawl.history import CrawlHistory
from vnfake.crawl.site_crawl import SiteCrawl
from vnfake.extract.fields import ESSENTIAL_FIELDS

MIN_PAGES = 5  # a run that read fewer is judged together with the last pages of earlier runs


def diagnose_discovery(discovery: Discovery) -> None:
    """Add an error to the site's report if its listings gave no links or no articles."""
    report = discovery.report
    if discovery.sections_read and not discovery.sections_with_links:
        report.errors.append(
            "`listing.links` and `article_url` match nothing on its section pages. "
            "Update them in its profile."
        )
    if not report.articles and not report.errors:
        report.errors.append(
            f"No article was obtained. `vnfake crawl --check --site {discovery.profile.source}` "
            "tests the profile; with --since or --until, try other dates."
        )


def diagnose_selectors(site_crawl: SiteCrawl, history: CrawlHistory) -> None:
    """Add an error or a warning for each field that the profile's selectors keep missing.

    The history decides, so a broken profile is still an error on a run that fetches nothing.
    """
    profile, report = site_crawl.job.profile, site_crawl.job.report
    if profile is None:
        return
    pages = max(site_crawl.pages_read, MIN_PAGES)
    recent = history.last_missed(report.site, profile.version, pages)
    for name, misses in Counter(name for missed in recent for name in missed).items():
        message = f"`article.{name}` found nothing on {misses} of the last {len(recent)} pages."
        if name in ESSENTIAL_FIELDS and misses > len(recent) / 2:
            report.errors.append(
                f"{message} Update its profile, then test it with "
                f"`vnfake crawl --check --site {profile.source}`."
            )
        elif misses == len(recent) >= MIN_PAGES:
            report.warnings.append(message)
