"""The crawl history, ``crawl.sqlite``: what became of each address.

It lets the next run fetch only what is missing. The corpus alone says which articles are here. An
article is committed before its outcome, so a kill between the two loses nothing, and an article
that was removed from the corpus is fetched again.
"""

from contextlib import ExitStack
from dataclasses import astuple, dataclass, fields, replace
from typing import Any, Literal, Self

from vnfake.store import Article, ImportReport, Provenance, Workspace
from vnfake.store.article import content_key
from vnfake.store.database import Database

MIN_SHARED_WORDS = 0.7  # for two copies of one address to count as the same article

_SCHEMA = """
CREATE TABLE pages (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    at        TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    key       TEXT NOT NULL UNIQUE,
    url       TEXT NOT NULL,
    site      TEXT NOT NULL,
    version   TEXT NOT NULL,
    status    TEXT NOT NULL,
    reason    TEXT,
    content   TEXT,
    published TEXT,
    category  TEXT,
    original  TEXT,
    missed    TEXT
);
CREATE INDEX pages_by_original ON pages (original);
"""
DATABASE = Database(_SCHEMA, 1, "Delete it: the articles are safe, in the corpus.")


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """What became of one address.

    The status ``unwanted`` marks an article outside the dates or topics of the run that fetched it.
    ``version`` is the profile's version, and ``content`` the stored article's content key.
    ``original`` is the key of the page that an aggregator copied. ``missed`` lists the fields that
    the selectors did not find, or is None if they were not tried.
    """

    key: str
    url: str
    site: str
    version: str
    status: Literal["stored", "unwanted", "skipped", "failed"]
    reason: str | None = None
    content: str | None = None
    published: str | None = None
    category: str | None = None
    original: str | None = None
    missed: str | None = None


_NAMES = [field.name for field in fields(Outcome)]
_COLUMNS = ", ".join(_NAMES)


class CrawlHistory:
    """The outcomes and the corpus, open for one crawl. Use it in a ``with`` block."""

    def __init__(self, workspace: Workspace) -> None:
        with ExitStack() as stack:
            self._corpus = stack.enter_context(workspace.corpus(create=True))
            stack.enter_context(workspace.alone("crawl"))
            self._db = stack.enter_context(DATABASE.open(workspace.path / "crawl.sqlite"))
            self._db.execute("PRAGMA synchronous = NORMAL")  # a lost outcome costs one request
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self._stack.__exit__(*failure)

    def outcome(self, key: str) -> Outcome | None:
        """The latest outcome for a page key, if there is one."""
        row = self._db.execute(f"SELECT {_COLUMNS} FROM pages WHERE key = ?", (key,)).fetchone()
        return row and Outcome(**dict(zip(_NAMES, row, strict=True)))

    def record(self, outcome: Outcome) -> None:
        """Save an outcome in place of any earlier one for its key."""
        placeholders = ", ".join("?" * len(_NAMES))
        self._db.execute(
            f"REPLACE INTO pages ({_COLUMNS}) VALUES ({placeholders})", astuple(outcome)
        )

    def last_missed(self, site: str, version: str, pages: int) -> list[list[str]]:
        """The fields missed on each of the last pages that this version of a profile read."""
        rows = self._db.execute(
            "SELECT missed FROM pages WHERE site = ? AND version = ? AND missed NOT NULL "
            "ORDER BY id DESC LIMIT ?",
            (site, version, pages),
        )
        return [missed.split() for (missed,) in rows]

    def stored_article(self, content: str | None, url: str | None = None) -> Article | None:
        """The corpus's article with this content key or address, unless it is a bare title."""
        article = self._corpus.find(content or "", url)
        return article if article and article.text else None

    def store(self, article: Article, outcome: Outcome) -> ImportReport:
        """Add an article. If it is one that is here from another address, it joins that one."""
        if (copy := self._earlier_copy(outcome)) and _shared_words(
            article, copy
        ) >= MIN_SHARED_WORDS:
            article = replace(article, title=copy.title, text=copy.text)
        site = outcome.site
        report = ImportReport(Provenance(key=f"crawl:{site}", name=site, shareable=False))
        self._corpus.add([article], report)
        self.record(replace(outcome, content=content_key(article.content)))
        return report

    def _earlier_copy(self, outcome: Outcome) -> Article | None:
        """The stored article that this page copies, or that copies this page."""
        rows = self._db.execute(
            "SELECT content FROM pages WHERE status = 'stored' "
            "AND (key IN (:key, :original) OR original IN (:key, :original))",
            {"key": outcome.key, "original": outcome.original},
        ).fetchall()
        return next(filter(None, (self.stored_article(content) for (content,) in rows)), None)


def _shared_words(one: Article, other: Article) -> float:
    words, others = (set(article.content.casefold().split()) for article in (one, other))
    return len(words & others) / len(words | others)
