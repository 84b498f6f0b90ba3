"""Which article a row of a sheet means.

An id alone may not say: two imports can both number their rows from 1, and a spreadsheet turns
the id 007 into 7. So a row's key decides, then its text, and its id only where that is enough.
"""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from vnfake.ingest.label_sheets import KEY, KEY_PREFIX
from vnfake.store import Article, Corpus
from vnfake.store.article import content_key
from vnfake.store.spreadsheet import GUARD
from vnfake.text.contacts import mask_contacts
from vnfake.text.names import spelling

_SHOWN = 40  # characters of a cell, in a message


class Mention(NamedTuple):
    """The cells by which a row points to an article. Any may be empty."""

    key: str
    id: str
    title: str
    text: str


class NoMatch(Exception):
    """A row points to no article, or to several. The message says which."""


class Matcher:
    """Finds articles in an open corpus."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._by_key = {key: id_ for id_, key in corpus.keys().items()}
        self._by_id: defaultdict[str, set[str]] = defaultdict(set)
        for id_ in self._by_key.values():
            self._by_id[id_].add(id_)
        for own_id, id_ in corpus.row_ids():
            self._by_id[own_id].add(id_)

    def find(self, row: Mention) -> str:
        """The id of the one article that the row can mean."""
        if KEY.fullmatch(row.key):
            if id_ := self._by_key.get(row.key.lower().removeprefix(KEY_PREFIX)):
                return id_
            raise NoMatch(f"no article has the key {row.key[:_SHOWN]!r}; was its file corrected?")
        title, text = (cell.removeprefix(GUARD) for cell in (row.title, row.text))
        if id_ := self._by_key.get(content_key(f"{title}\n{text}")) if text else None:
            return id_

        numbered = sorted(self._by_id.get(row.id, ())) if row.id else []
        if not (title or text):
            found = numbered
        elif row.id:
            found = [id_ for id_ in numbered if _agrees(self._corpus.article(id_), title, text)]
        else:
            found = self._by_part.get(content_key(text or title), [])
        if len(found) == 1:
            return found[0]
        raise NoMatch(_why(row, found, numbered))

    @cached_property
    def _by_part(self) -> dict[str, list[str]]:
        """The articles that have a title, by the hash of that and by the hash of their body."""
        ids = defaultdict(list)
        for article in self._corpus.articles():
            for part in {article.title, article.text} if article.title else ():
                ids[content_key(part)].append(article.id)
        return ids


def _agrees(article: Article, title: str, text: str) -> bool:
    """Whether each cell is how the article or its body opens. A sheet may cut or mask a text."""
    parts = (article.content, article.text)
    openings = [spelling(form) for part in parts for form in (part, mask_contacts(part)[0])]
    cells = [spelling(cell) for cell in (title, text) if cell]
    return all(cell and any(one.startswith(cell) for one in openings) for cell in cells)


def _why(row: Mention, found: list[str], numbered: list[str]) -> str:
    if found:
        return (
            f"it could be any of the articles {', '.join(found[:5])}; add a column with the whole "
            "text, or start from `vnfake label --to FILE`"
        )
    if numbered:
        return f"its text is not that of the article {row.id[:_SHOWN]!r}, nor of any other"
    if row.id:
        return f"no article has the id {row.id[:_SHOWN]!r}"
    return f"no article has the text {(row.text or row.title)[:_SHOWN]!r}"
