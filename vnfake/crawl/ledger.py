"""What became of each address, in ``crawl.sqlite``, so that a rerun fetches only what is missing.

The corpus alone says which articles are here. An article is committed before its outcome, so a
kill between the two loses nothing, and one that was removed from the corpus is fetched again.
"""

from contextlib import ExitStack
from dataclasses import astuple, dataclass, fields, replace
from typing import Any, Literal, Self

from vnfake.store import Article, ImportReport, Provenance, Workspace
from vnfake.store.article import content_key
from vnfake.store.database import Database

SAME_ARTICLE = 0.7  # the share of words that two copies of one address must have in common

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
    """``unwanted`` is an article outside the period or topics of the run that fetched it.

    ``version`` is the profile's, ``content`` the stored article's content key, ``original`` the
    key of the page that an aggregator copied, and ``missed`` the fields that the selectors did
    not find (None if they were not tried).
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


class Ledger:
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
        row = self._db.execute(f"SELECT {_COLUMNS} FROM pages WHERE key = ?", (key,)).fetchone()
        return row and Outcome(**dict(zip(_NAMES, row, strict=True)))

    def record(self, outcome: Outcome) -> None:
        marks = ", ".join("?" * len(_NAMES))
        self._db.execute(f"REPLACE INTO pages ({_COLUMNS}) VALUES ({marks})", astuple(outcome))

    def last_missed(self, site: str, version: str, pages: int) -> list[list[str]]:
        """The fields missed on each of the last pages that this version of a profile read."""
        rows = self._db.execute(
            "SELECT missed FROM pages WHERE site = ? AND version = ? AND missed NOT NULL "
            "ORDER BY id DESC LIMIT ?",
            (site, version, pages),
        )
        return [missed.split() for (missed,) in rows]

    def held(self, content: str | None, url: str | None = None) -> Article | None:
        """The corpus's article with this content key or address, unless it is a bare title."""
        article = self._corpus.find(content or "", url)
        return article if article and article.text else None

    def store(self, article: Article, outcome: Outcome) -> ImportReport:
        """Add an article. If it is one that is here from another address, it joins that one."""
        if (twin := self._twin(outcome)) and _overlap(article, twin) >= SAME_ARTICLE:
            article = replace(article, title=twin.title, text=twin.text)
        site = outcome.site
        report = ImportReport(Provenance(key=f"crawl:{site}", name=site, shareable=False))
        self._corpus.add([article], report)
        self.record(replace(outcome, content=content_key(article.content)))
        return report

    def _twin(self, outcome: Outcome) -> Article | None:
        rows = self._db.execute(
            "SELECT content FROM pages WHERE status = 'stored' "
            "AND (key IN (:key, :original) OR original IN (:key, :original))",
            {"key": outcome.key, "original": outcome.original},
        ).fetchall()
        return next(filter(None, (self.held(content) for (content,) in rows)), None)


def _overlap(one: Article, other: Article) -> float:
    words, others = (set(article.content.casefold().split()) for article in (one, other))
    return len(words & others) / len(words | others)
