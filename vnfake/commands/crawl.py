"""``vnfake crawl``."""

import logging
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vnfake.commands.import_ import echo_import
from vnfake.commands.output import count, echo, echo_json, echo_table, json_option
from vnfake.errors import VnfakeError
from vnfake.resources import bundled
from vnfake.store import Workspace

if TYPE_CHECKING:
    from vnfake.crawl.check import SiteCheck
    from vnfake.crawl.report import CrawlReport

log = logging.getLogger(__name__)

_SITES = ", ".join(sorted(path.stem for path in bundled("crawlers").glob("*.toml")))
_DAY: dict[str, Any] = {"type": click.DateTime(["%Y-%m-%d"]), "metavar": "YYYY-MM-DD"}


@click.command()
@click.option(
    "--site",
    "sites",
    multiple=True,
    metavar="NAME|FILE",
    help=f"{_SITES}, or a profile of your own. Repeat it for more.  "
    "[default: vnexpress, tuoitre and baomoi]",
)
@click.option(
    "--topic",
    "topics",
    multiple=True,
    metavar="NAME",
    help="society, world, economy, law, education, health, sport, culture, entertainment, "
    "lifestyle, travel or technology. Repeat it for more.  [default: all]",
)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    help="Articles for each site, counting those already here.  [default: 200; all of --urls]",
)
@click.option("--since", **_DAY, help="Search the archives from this day on.")
@click.option("--until", **_DAY, help="Search the archives up to and including this day.")
@click.option(
    "--urls",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Fetch these addresses instead: one a line, or an export's articles.jsonl.",
)
@click.option(
    "--vfnd",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    help="Merge this copy of VFND instead of downloading it.",
)
@click.option("--no-vfnd", is_flag=True, help="Do not merge VFND.")
@click.option("--no-assume", is_flag=True, help="Leave VnExpress and Tuổi Trẻ unlabelled.")
@click.option("--retry-skipped", is_flag=True, help="Fetch again what earlier runs skipped.")
@click.option(
    "--user-agent",
    type=click.Choice(["vnfake", "browser"]),
    default="vnfake",
    show_default=True,
    help="The identity for the whole run. robots.txt is obeyed as for vnfake either way.",
)
@click.option(
    "--delay",
    type=click.FloatRange(0, 120),
    default=1.0,
    show_default=True,
    envvar="VNFAKE_DELAY",
    show_envvar=True,
    help="Seconds between requests to one host.",
)
@click.option(
    "--mirror",
    "mirrors",
    multiple=True,
    metavar="SITE=URL",
    envvar="VNFAKE_MIRROR",
    show_envvar=True,
    help="Ask this address for a site's pages. Articles keep the site's own addresses.",
)
@click.option("--check", is_flag=True, help="Try a few pages of each site, and store nothing.")
@json_option
@click.pass_obj
def crawl(
    workspace: Workspace,
    since: datetime | None,
    until: datetime | None,
    vfnd: str | None,
    no_vfnd: bool,
    no_assume: bool,
    user_agent: str,
    mirrors: tuple[str, ...],
    check: bool,
    as_json: bool,
    **rest: Any,
) -> None:
    """Gather articles from news sites, and merge VFND into the corpus.

    Articles of VnExpress and Tuổi Trẻ come in as assumed real, and others unlabelled. Stop it at
    any time: the next run fetches only what is missing. The publishers' terms of use apply.

    \b
    Example:
      vnfake crawl
      vnfake crawl --site tuoitre --since 2018-01-01 --until 2023-12-31 --limit 2000
      vnfake crawl --check
    """
    from vnfake.crawl.options import BadOption, CrawlOptions

    if vfnd and no_vfnd:
        raise click.UsageError("--vfnd and --no-vfnd contradict each other. Leave one out.")
    options = CrawlOptions(
        since=since.date() if since else None,
        until=until.date() if until else None,
        assume=not no_assume,
        browser=user_agent == "browser",
        mirrors=dict(mirror.partition("=")[::2] for mirror in mirrors),
        **rest,
    )
    try:
        if check:
            from vnfake.crawl.check import check_sites

            errors = _echo_checks(check_sites(options), as_json)
        else:
            from vnfake.crawl import run

            result = run.crawl(workspace, options, vfnd=None if no_vfnd else vfnd or "vfnd")
            errors = _echo_report(result, as_json)
    except BadOption as error:
        raise click.UsageError(str(error)) from error
    if errors:
        raise VnfakeError("\n".join(errors))


def _echo_report(result: "CrawlReport", as_json: bool) -> list[str]:
    for site in result.sites:
        for warning in site.warnings:
            log.warning("%s: %s", site.site, warning)
    if as_json:
        echo_json(result)
        return result.errors
    for site in result.sites:
        echo(f"{site.site}: {count(site.new, 'new article')}, {site.known:,} already here")
        if site.debunks:
            echo(f"  {count(site.debunks, 'fact-check')}: looked up, and never trained on")
        if site.assumed:
            echo(f"  labelled {site.assumed:,}: assumed from the outlet, not checked")
        if site.merged:
            echo(f"  merged {site.merged:,}: a copy of another article")
        for verb, reasons in (("skipped", site.skipped), ("failed", site.failed)):
            for reason, number in reasons.items():
                echo(f"  {verb} {number:,}: {reason}")
    if result.vfnd:
        echo_import(result.vfnd)
    if any(site.failed for site in result.sites):
        log.info("Run the command again to retry what failed.")
    return result.errors


def _echo_checks(checks: "list[SiteCheck]", as_json: bool) -> list[str]:
    if as_json:
        echo_json({"sites": checks})
    else:
        rows = (
            (site.site, finding.part, "ok" if finding.ok else "BROKEN", finding.detail)
            for site in checks
            for finding in site.findings
        )
        echo_table(("site", "part", "state", "detail"), rows)
    return [
        f"{site.site} fails at {', '.join(site.broken)}. If the site opens in a browser, update "
        "its profile (see docs/crawling.md)."
        for site in checks
        if site.broken
    ]
