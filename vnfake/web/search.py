"""Finding articles by their syllables, with or without diacritics.

Each text is indexed as written and again without diacritics. So ``bao`` finds báo, bão and bao,
and ``bão`` finds only bão.
"""

import re
import sqlite3
from collections.abc import Iterable
from threading import Lock

from vnfake.store import Article
from vnfake.text.language import without_diacritics
from vnfake.text.normalize import normalize

MAX_TERMS = 32
TITLE_WEIGHT = 4  # of a match in the title, where one in the text counts 1
SYLLABLE = re.compile(r"[^\W_]+")


class SearchIndex:
    """An SQLite full-text index in memory, which holds no text."""

    def __init__(self, articles: Iterable[Article]) -> None:
        self._ids: list[str] = []
        self._lock = Lock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute(
            """CREATE VIRTUAL TABLE found USING
               fts5(title, text, content='', tokenize='unicode61 remove_diacritics 0')"""
        )
        for article in articles:
            self._db.execute(
                "INSERT INTO found (rowid, title, text) VALUES (?, ?, ?)",
                (
                    len(self._ids),
                    _with_and_without_diacritics(article.title),
                    _with_and_without_diacritics(article.text),
                ),
            )
            self._ids.append(article.id)

    def find(self, query: str) -> list[str]:
        """The ids of the articles that hold every syllable, best first.

        The whole phrase, and a match in the title, count for more.
        """
        if not (syllables := terms(query)):
            return []
        each = " AND ".join(f'"{syllable}"' for syllable in syllables)
        with self._lock:
            rows = self._db.execute(
                "SELECT rowid FROM found WHERE found MATCH ? ORDER BY bm25(found, ?, 1), rowid",
                (f'({each}) OR "{" ".join(syllables)}"', TITLE_WEIGHT),
            )
            return [self._ids[row] for (row,) in rows]


def terms(query: str) -> list[str]:
    """The query's syllables, in normal form and lower case."""
    return SYLLABLE.findall(normalize(query).lower())[:MAX_TERMS]


def _with_and_without_diacritics(text: str) -> str:
    text = normalize(text)
    return f"{text}\n{without_diacritics(text)}"
