"""Choosing the reader for whatever the user named, and importing it."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from vnfake.errors import VnfakeError
from vnfake.ingest import vfnd
from vnfake.ingest.datasets import dataset_provenance
from vnfake.store import Article, ImportReport, Provenance, Workspace


def open_source(source: str) -> tuple[Iterator[Article], ImportReport]:
    """The articles of a source, read lazily, and the report that its reader writes to."""
    path = Path(source).expanduser()
    if source == "vfnd" and not path.exists():
        files = vfnd.download()
    elif path.is_dir():
        files = vfnd.local_files(path)
        if not files:
            raise VnfakeError(f"{path} is not a copy of VFND.")
    elif path.is_file():
        report = ImportReport(Provenance(key=str(path.resolve()), name=path.name))
        return _json_lines(path), report
    else:
        raise VnfakeError(f"{source} does not exist. Name a file, a folder or `vfnd`.")
    report = ImportReport(dataset_provenance("vfnd"))
    return vfnd.read(files, report), report


def import_sources(workspace: Workspace, sources: Sequence[str]) -> list[ImportReport]:
    """Import every source, or none of them if one fails."""
    opened = [open_source(source) for source in sources]
    with workspace.corpus(create=True) as corpus, corpus.transaction():
        for articles, report in opened:
            corpus.add(articles, report)
    return [report for _, report in opened]


def _json_lines(path: Path) -> Iterator[Article]:
    for line in path.read_bytes().splitlines():
        row = json.loads(line)
        names = ("title", "text", "label", "source", "published", "category")
        yield Article(id=str(row.get("id", "")), **{n: row[n] for n in names if row.get(n)})
