"""Choosing the reader for each file, and giving articles what their paths say about them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vnfake.errors import VnfakeError
from vnfake.ingest import columns, files, folders, releases
from vnfake.ingest.articles import NoArticles, TableReader
from vnfake.ingest.options import ImportOptions
from vnfake.ingest.tables import SUFFIXES, Table, read_tables
from vnfake.store import Article, ImportReport

_PAGES = (".html", ".htm")


@dataclass(frozen=True, slots=True)
class Reader:
    """Reads the files of one source, and tells its report about those that it leaves out."""

    options: ImportOptions
    report: ImportReport
    restore: releases.Restore | None = None

    def file(self, path: Path) -> Iterator[Article]:
        if _suffix(path) in _PAGES:
            yield self._page(path)
        elif self._is_text(path):
            yield from self._texts([path], path.parent, ())
        else:
            yield from self._tables(path, (), alone=True)

    def folder(self, folder: Path) -> Iterator[Article]:
        if about := releases.manifest(folder):
            for path in releases.tables(folder, about):
                yield from self.file(path)
            return
        texts = []
        for path in folders.walk(folder):
            inner = path.relative_to(folder)
            names = (folder.resolve().name, *inner.parts[:-1])
            if _suffix(path) in _PAGES:
                try:
                    yield self._placed(self._page(path), names)
                except VnfakeError as error:
                    self.report.skip("not an article", str(error))
            elif self._is_text(path):
                texts.append(path)
            elif _suffix(path) in (*SUFFIXES, ".txt"):
                yield from self._tables(path, names, alone=False)
            else:
                self.report.skip("not a kind of file that vnfake reads", inner.as_posix())
        yield from self._texts(texts, folder, (folder.resolve().name,))

    def _page(self, path: Path) -> Article:
        from vnfake.crawl.saved import read_page

        article = read_page(path)
        self.report.provenance = replace(self.report.provenance, shareable=False)
        return article

    def _is_text(self, path: Path) -> bool:
        """Whether a file is one article's text. Excel gives its tab-separated tables .txt too."""
        if _suffix(path) != ".txt":
            return False
        if not any("\t" in line for line in files.lines(path, self.options.encoding)):
            return not self.options.columns
        (table,) = self._open(path)
        roles = columns.roles(table, self.options)
        return len(table.columns) < 2 or not any(roles.values())

    def _texts(self, paths: list[Path], root: Path, outer: Sequence[str]) -> Iterator[Article]:
        for article, names in folders.read_texts(paths, root, self.options.encoding, self.report):
            yield self._placed(article, (*outer, *names))

    def _open(self, path: Path) -> list[Table]:
        return read_tables(path, columns.expected(self.options), self.options.encoding)

    def _tables(self, path: Path, names: Sequence[str], *, alone: bool) -> Iterator[Article]:
        tables = self._open(path)
        for table in tables:
            if releases.is_release_table(table):
                yield from releases.read(path, table, self.report, self.restore)
                continue
            try:
                articles: Iterable[Article] = TableReader(table, self.options, self.report)
            except NoArticles as error:
                if alone and len(tables) == 1:
                    raise
                self.report.skip("no articles found", str(error))
                continue
            # A name labels only the tables that have no label column to say otherwise.
            labelled = bool(columns.roles(table, self.options)["label"])
            inner = (*names, files.plain_name(path).stem, table.sheet or "")
            for article in articles:
                yield self._placed(article, inner, labelled=labelled, split=not alone)

    @staticmethod
    def _placed(
        article: Article, names: Sequence[str], *, labelled: bool = False, split: bool = True
    ) -> Article:
        """The article with the label and split that its folders, file or sheet are named for."""
        if not labelled and (label := folders.label_in(names)):
            article = replace(article, label=label, assumed=False)
        if split and not article.split and (side := folders.split_in(names[1:])):
            article = replace(article, split=side)
        return article


def _suffix(path: Path) -> str:
    return files.plain_name(path).suffix.lower()
