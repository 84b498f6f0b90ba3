"""Reading whatever the user named, and importing it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from vnfake.errors import VnfakeError
from vnfake.ingest import vfnd
from vnfake.ingest.datasets import dataset_terms
from vnfake.ingest.options import ImportOptions
from vnfake.ingest.reader import Reader
from vnfake.ingest.releases import Restore
from vnfake.ingest.tables.table import BrokenRows
from vnfake.progress import track
from vnfake.store import LABELS, Article, ImportReport, Provenance, Workspace
from vnfake.text.normalize import tidy

__all__ = ["ImportOptions", "import_sources", "open_source", "remove_imports"]

Sources = str | Path | Sequence[str | Path]
_DEFAULTS = ImportOptions()


def listed(sources: Sources) -> list[str]:
    return [str(sources)] if isinstance(sources, str | Path) else list(map(str, sources))


def open_source(
    source: str, options: ImportOptions = _DEFAULTS, restore: Restore | None = None
) -> tuple[Iterator[Article], ImportReport]:
    """The articles of a source, read lazily, and the report that its reader writes to.

    ``restore`` finds the texts that a release withholds; without it, those rows are skipped.
    """
    path = Path(source).expanduser()
    if source == "vfnd" and not path.exists():
        items = vfnd.download()
    elif source and path.exists():
        items = vfnd.local_files(path) if path.is_dir() else {}
    elif "://" in source:
        raise VnfakeError(f"{source} is an address. Fetch pages with `vnfake crawl --urls FILE`.")
    else:
        raise VnfakeError(f"{source!r} does not exist. Name a file, a folder or `vfnd`.")

    if items:
        report = ImportReport(Provenance(key="vfnd", name="vfnd").under(dataset_terms("vfnd")))
        articles = vfnd.read(items, report)
    else:
        report = ImportReport(Provenance(key=_key(source), name=tidy(path.resolve().name)))
        reader = Reader(options, report, restore)
        articles = reader.folder(path) if path.is_dir() else reader.file(path)
    return _finished(articles, source, options, report), report


def import_sources(
    workspace: Workspace, sources: Sources, options: ImportOptions = _DEFAULTS
) -> list[ImportReport]:
    """Import every source, or none of them if one fails."""
    opened = [
        open_source(source, options, lambda *by: corpus.find(*by)) for source in listed(sources)
    ]
    try:
        with workspace.corpus(create=True) as corpus, corpus.transaction():
            for articles, report in opened:
                corpus.add(_tracked(articles, report.provenance.name), report)
    except BrokenRows as error:
        raise BrokenRows(
            f"{error}\nNothing was imported. --skip-broken imports the other rows."
        ) from error
    return [report for _, report in opened]


def remove_imports(
    workspace: Workspace, names: Sequence[str], *, drop_labels: bool = False
) -> dict[str, int]:
    """Undo imports, given by name or path. Returns how many articles went with each."""
    with workspace.corpus() as corpus, corpus.transaction():
        imports = list(corpus.imports())
        known = {origin.key: origin for origin in imports} | {o.name: o for o in imports}
        chosen = {}
        for name in names:
            if not (origin := known.get(name) or known.get(_key(name))):
                listed = ", ".join(origin.name for origin in imports)
                raise VnfakeError(f"No import is called {name!r}. The corpus has: {listed}.")
            chosen[origin.name] = origin
        return {name: corpus.remove(one, drop_labels=drop_labels) for name, one in chosen.items()}


def _key(source: str) -> str:
    return str(Path(source).expanduser().resolve()).encode(errors="backslashreplace").decode()


def _finished(
    articles: Iterator[Article], source: str, options: ImportOptions, report: ImportReport
) -> Iterator[Article]:
    """Apply the options that mean the same for every kind of source."""
    found = False
    for article in articles:
        found = True
        if options.ignore_labels:
            article = replace(article, label=None, assumed=False, disputed=False)
        if options.assume and article.label is None:
            article = replace(article, label=options.assume, assumed=True)
        yield replace(article, segmented=True) if options.segmented else article
    if not found:
        reasons = "".join(f"\n  {why}: {items[0]}" for why, items in report.skipped.items())
        advice = "Skipped:" if reasons else "Name a table with rows, or a folder of texts."
        raise VnfakeError(f"{source} holds no articles. {advice}{reasons}")
    report.provenance = replace(
        report.provenance,
        license=options.license or report.provenance.license,
        citation=options.citation or report.provenance.citation,
    )


def _tracked(articles: Iterator[Article], name: str) -> Iterator[Article]:
    with track(f"Importing {name}".replace("[", "("), None) as advance:
        for article in articles:
            if article.disputed:  # a release's dispute comes in as the two labels that made it
                yield from (replace(article, label=label, assumed=False) for label in LABELS)
            else:
                yield article
            advance(1)
