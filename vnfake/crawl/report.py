"""What a crawl did, site by site."""

from dataclasses import dataclass, field

from vnfake.store import ImportReport


@dataclass(slots=True)
class SiteReport:
    """Counts of articles, and of pages by reason.

    ``merged`` were fetched and are copies of an article in the corpus; ``known`` were there
    already and not fetched. ``assumed`` counts the labels given in this run, and ``debunks`` the
    fact-checks that it stored. ``failed`` pages are tried again by the next run.
    """

    site: str
    new: int = 0
    merged: int = 0
    known: int = 0
    assumed: int = 0
    debunks: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    failed: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def articles(self) -> int:
        return self.new + self.merged + self.known

    def skip(self, reason: str) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1

    def fail(self, reason: str) -> None:
        self.failed[reason] = self.failed.get(reason, 0) + 1


@dataclass(slots=True)
class CrawlReport:
    """The result of a crawl. ``vfnd`` is None unless VFND was imported in this run.

    All that was stored is kept, whatever the ``errors``.
    """

    sites: list[SiteReport]
    vfnd: ImportReport | None
    errors: list[str]
