"""What ``vnfake crawl`` does: crawl the sites, then merge VFND, whose labels are checked ones."""

from dataclasses import dataclass

from vnfake.crawl.options import Options
from vnfake.crawl.report import SiteReport
from vnfake.crawl.run import crawl
from vnfake.errors import VnfakeError
from vnfake.ingest.sources import import_sources
from vnfake.store import ImportReport, Workspace


@dataclass(frozen=True, slots=True)
class Gathered:
    """``vfnd`` is None unless it was imported in this run. Errors leave the rest in place."""

    sites: list[SiteReport]
    vfnd: ImportReport | None
    errors: list[str]


def gather(workspace: Workspace, options: Options, *, vfnd: str | None = "vfnd") -> Gathered:
    """``vfnd`` is a copy's path, ``"vfnd"`` to download it if the corpus lacks it, or None."""
    crawled = crawl(workspace, options)
    if vfnd is None or (vfnd == "vfnd" and _holds_vfnd(workspace)):
        return Gathered(crawled.sites, None, crawled.errors)
    try:
        return Gathered(crawled.sites, import_sources(workspace, [vfnd])[0], crawled.errors)
    except VnfakeError as error:
        failure = (
            f"VFND was not merged, and the crawled articles are kept. {error} "
            "To crawl without it, add --no-vfnd."
        )
        return Gathered(crawled.sites, None, [*crawled.errors, failure])


def _holds_vfnd(workspace: Workspace) -> bool:
    with workspace.corpus(create=True) as corpus:
        return any(origin.key == "vfnd" and size for origin, size in corpus.imports().items())
