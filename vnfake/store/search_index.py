"""The corpus's full-text index: for each term, the articles that hold it.

It is an SQLite FTS5 table in a file of its own. It holds nothing that the corpus lacks, and is
brought up to date whenever it is opened.
"""

import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import chain, pairwise
from pathlib import Path

from vnfake.progress import track
from vnfake.store.article import Article
from vnfake.store.corpus import Corpus
from vnfake.store.database import Damaged, Database, transaction
from vnfake.store.workspace import Workspace
from vnfake.text import terms

MOST_STALE = 0.1  # of the entries; beyond this share, the index is built afresh
BATCH_ARTICLES, BATCH_CHARACTERS = 2000, 5_000_000  # at most, in one statement
IN_TITLE = terms.JOINER  # before a syllable, it makes the term for that syllable in a title

_DATABASE = Database(
    f"""
-- FTS5 cannot delete from a table that holds no text. So the entry of an article that has changed
-- or gone stays in `postings`, and its `seq` here becomes NULL.
CREATE TABLE entries (entry INTEGER PRIMARY KEY, seq INTEGER UNIQUE, version TEXT NOT NULL);
CREATE VIRTUAL TABLE postings USING fts5(
    terms, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '{terms.JOINER}'"
);
INSERT INTO postings (postings, rank) VALUES ('hashsize', 16000000);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(postings, row);
CREATE TABLE indexed (state TEXT NOT NULL);
INSERT INTO indexed VALUES ('');
""",
    version=1,
    remedy="Delete it: the next command builds it again from the corpus.",
)

# One statement for a whole batch lets SQLite work without Python's lock. Its text never varies,
# since sqlite3 would keep each variant in memory with the batch that was bound to it.
_INSERT_BATCH = f"""
INSERT INTO postings (rowid, terms) SELECT ? + column1, column2
FROM (VALUES {", ".join(f"({row}, ?)" for row in range(BATCH_ARTICLES))}) WHERE column2 NOT NULL
"""

log = logging.getLogger(__name__)


class SearchIndex:
    """An open index. It names each article by its ``seq`` in the corpus."""

    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self._db, self._path = db, path

    def size(self) -> int:
        """The number of entries, against which ``frequency`` counts."""
        return self._rows("SELECT ifnull(max(entry), 0) FROM entries")[0][0]

    def frequency(self, term: str) -> int:
        """How many entries hold the term."""
        return self._rows("SELECT ifnull(sum(doc), 0) FROM vocabulary WHERE term = ?", term)[0][0]

    def ranked(self, weights: Mapping[str, float]) -> list[int]:
        """The articles that hold any of the terms, by the sum of the weights that they hold."""
        rows = self._rows(
            """SELECT seq FROM entries JOIN (
                   SELECT postings.rowid AS entry, sum(value) AS weight
                   FROM json_each(?) CROSS JOIN postings WHERE postings MATCH key GROUP BY 1
               ) USING (entry) WHERE seq NOT NULL ORDER BY weight DESC, seq""",
            json.dumps({_quoted(term): weight for term, weight in weights.items()}),
        )
        return [seq for (seq,) in rows]

    def holding(self, every_term: Iterable[str]) -> list[int]:
        """The articles that hold all the terms, in order of arrival."""
        rows = self._rows(
            """SELECT seq FROM postings JOIN entries ON entry = postings.rowid
               WHERE postings MATCH ? AND seq NOT NULL ORDER BY seq""",
            " AND ".join(map(_quoted, every_term)),
        )
        return [seq for (seq,) in rows]

    def update(self, corpus: Corpus) -> None:
        """Index the articles that are new or changed, and forget those that have gone."""
        if self._rows("SELECT state FROM indexed") == [(_state(corpus),)]:
            return
        with _DATABASE.blamed(self._path), transaction(self._db), corpus.snapshot():
            versions = {seq: f"{terms.RECIPE} {own}" for seq, own in corpus.versions().items()}
            kept = self._keep_only(versions)
            self._add(corpus, {seq: own for seq, own in versions.items() if seq not in kept})
            self._db.execute("UPDATE indexed SET state = ?", (_state(corpus),))

    def _keep_only(self, versions: Mapping[int, str]) -> set[int]:
        """Forget the entries that are none of these versions. Returns the articles that stay."""
        stored = dict(self._rows("SELECT seq, version FROM entries WHERE seq NOT NULL"))
        kept = {seq for seq, version in stored.items() if versions.get(seq) == version}
        if len(kept) < (1 - MOST_STALE) * self.size():
            self._db.execute("DELETE FROM entries")
            self._db.execute("INSERT INTO postings (postings) VALUES ('delete-all')")
            return set()
        gone = [(seq,) for seq in stored.keys() - kept]
        self._db.executemany("UPDATE entries SET seq = NULL WHERE seq = ?", gone)
        return kept

    def _add(self, corpus: Corpus, versions: Mapping[int, str]) -> None:
        first = self.size() + 1
        entries = ((entry, *own) for entry, own in enumerate(versions.items(), first))
        self._db.executemany("INSERT INTO entries VALUES (?, ?, ?)", entries)
        with track("Indexing", len(versions)) as advance:
            for batch in _terms_ahead(_batches(map(corpus.text_at, versions))):
                padding = [None] * (BATCH_ARTICLES - len(batch))
                self._db.execute(_INSERT_BATCH, [first, *batch, *padding])
                first += len(batch)
                advance(len(batch))

    def _rows(self, query: str, *values: object) -> list[tuple]:
        with _DATABASE.blamed(self._path):
            return self._db.execute(query, values).fetchall()


@contextmanager
def open_index(workspace: Workspace, corpus: Corpus) -> Iterator[SearchIndex]:
    """The index of the corpus as it is now. One that is missing or will not open is built anew."""
    path = workspace.index_file
    with ExitStack() as opened:
        try:
            db = opened.enter_context(_updated(path, corpus))
        except Damaged as error:
            if error.path != path:
                raise
            log.warning("%s is damaged, so it is being built again.", path)
            path.unlink()
            db = opened.enter_context(_updated(path, corpus))
        with transaction(db, "DEFERRED"):
            yield SearchIndex(db, path)


def update_index(workspace: Workspace) -> None:
    """Bring the index up to date, so that the next lookup does not have to wait for it."""
    with workspace.corpus(create=True) as corpus, open_index(workspace, corpus):
        pass


@contextmanager
def _updated(path: Path, corpus: Corpus) -> Iterator[sqlite3.Connection]:
    with _DATABASE.open(path) as db:
        SearchIndex(db, path).update(corpus)
        yield db


def _batches(articles: Iterable[Article]) -> Iterator[list[Article]]:
    batch: list[Article] = []
    characters = 0
    for article in articles:
        batch.append(article)
        characters += len(article.text)
        if len(batch) == BATCH_ARTICLES or characters > BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _terms_ahead(batches: Iterable[list[Article]]) -> Iterator[list[bytes]]:
    """Each batch's terms. Another thread works out the next batch's while these are stored."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as worker:
        started = (worker.submit(list, map(_terms, batch)) for batch in batches)
        for current, _ in pairwise(chain(started, [None])):
            assert current
            yield current.result()


def _terms(article: Article) -> bytes:
    """As UTF-8, in which a batch takes half the memory."""
    in_title = "".join(f"{IN_TITLE}{syllable} " for syllable in terms.syllables(article.title))
    return (in_title + terms.spaced_terms(article.content)).encode()


def _state(corpus: Corpus) -> str:
    return f"{terms.RECIPE} {corpus.stamp()}"


def _quoted(term: str) -> str:
    """The term as an FTS5 string, in which nothing is syntax."""
    return '"{}"'.format(term.replace('"', '""'))
