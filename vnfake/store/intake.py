"""Writing one import's articles into the corpus, merging exact copies."""

import json
import sqlite3
from collections import Counter
from dataclasses import replace

from vnfake.store import labels
from vnfake.store.article import MAX_CHARACTERS, Article, Provenance, content_key
from vnfake.store.report import ImportReport
from vnfake.text.normalize import tidy

DETAILS = ("url", "source", "author", "published", "category", "split")
_COLUMNS = ", ".join((*DETAILS, "metadata"))
_MARKS = ", ".join("?" * (len(DETAILS) + 1))


class Intake:
    """Adds articles inside the caller's transaction and tells the report what became of each."""

    def __init__(self, db: sqlite3.Connection, report: ImportReport) -> None:
        self._db = db
        self._report = report
        self._import, report.provenance = _register(db, report.provenance)
        self._repeats: Counter[tuple[int, str]] = Counter()
        self._disputed: set[int] = set()
        self._at = labels.now()

    def add(self, article: Article) -> None:
        name = tidy(article.id or article.url or "")
        shown = name or " ".join(tidy(article.content[:40]).split()) or "(no id)"
        if len(article.title) + len(article.text) > MAX_CHARACTERS:
            self._report.skip(f"longer than {MAX_CHARACTERS:,} characters", shown)
            return
        key = content_key(article.content)
        if key == _EMPTY:
            self._report.skip("no text", shown)
            return

        known = self._db.execute("SELECT seq, id FROM articles WHERE key = ?", (key,)).fetchone()
        seq, id_ = known or self._insert(article, key)
        # Two rows with one text and no id are still two copies, each with its own label.
        self._repeats[seq, name] += 1
        ref = name if (nth := self._repeats[seq, name]) == 1 else f"{name}#{nth}"
        copy, is_new, changed = self._store_copy(seq, ref, article)
        changed |= self._store_label(seq, id_, copy, article)
        if known and article.segmented:
            changed |= self._mark_segmented(seq, article)

        if not known:
            self._report.added += 1
        elif is_new and shown == id_:
            self._report.merge("already here from another source, with this id and text", id_)
        elif is_new:
            self._report.merge("exact copy of another article", f"{shown} = {id_}")
        elif changed:
            self._report.updated += 1
        else:
            self._report.known += 1

    def finish(self) -> None:
        """Store the terms that the reader came upon along the way."""
        _, self._report.provenance = _register(self._db, self._report.provenance)

    def _insert(self, article: Article, key: str) -> tuple[int, str]:
        id_ = tidy(article.id) or key[:16]
        if self._db.execute("SELECT 1 FROM articles WHERE id = ?", (id_,)).fetchone():
            id_ = f"{id_}~{key[:8]}"
            self._report.note("id belongs to another text, so both are kept", id_)
        (seq,) = self._db.execute(
            "INSERT INTO articles (id, key) VALUES (?, ?) RETURNING seq", (id_, key)
        ).fetchone()
        self._db.execute(
            "INSERT INTO texts VALUES (?, ?, ?, ?)",
            (seq, tidy(article.title), tidy(article.text), article.segmented),
        )
        return seq, id_

    def _mark_segmented(self, seq: int, article: Article) -> bool:
        """For the same file imported again, now with ``--segmented``."""
        marked = self._db.execute(
            "UPDATE texts SET segmented = 1 WHERE article = ? AND NOT segmented AND text = ?",
            (seq, tidy(article.text)),
        )
        return marked.rowcount > 0

    def _store_copy(self, seq: int, ref: str, article: Article) -> tuple[int, bool, bool]:
        """Return the copy's row, whether it is new, and whether its details changed."""
        details = (
            *(((value := getattr(article, name)) and tidy(value)) or None for name in DETAILS),
            json.dumps(article.metadata, sort_keys=True, default=str),
        )
        stored = self._db.execute(
            f"SELECT id, {_COLUMNS} FROM copies WHERE article = ? AND import = ? AND ref = ?",
            (seq, self._import, ref),
        ).fetchone()
        if stored is None:
            (copy,) = self._db.execute(
                f"INSERT INTO copies (article, import, ref, {_COLUMNS}) "
                f"VALUES (?, ?, ?, {_MARKS}) RETURNING id",
                (seq, self._import, ref, *details),
            ).fetchone()
            return copy, True, False
        if changed := stored[1:] != details:
            self._db.execute(
                f"UPDATE copies SET ({_COLUMNS}) = ({_MARKS}) WHERE id = ?", (*details, stored[0])
            )
        return stored[0], False, changed

    def _store_label(self, seq: int, id_: str, copy: int, article: Article) -> bool:
        """Record the copy's label if it is news. A checked label never gives way to an assumed."""
        if article.label is None:
            return False
        last = self._db.execute(
            "SELECT label, assumed FROM labels WHERE copy = ? ORDER BY id DESC", (copy,)
        ).fetchone()
        if last and (last == (article.label, article.assumed) or article.assumed > last[1]):
            return False
        origin = self._report.provenance.name
        event = labels.LabelEvent(article.label, article.assumed, origin, self._at, copy)
        if labels.record(self._db, seq, event) and seq not in self._disputed:
            self._disputed.add(seq)
            self._report.note("labelled both fake and real, so neither label is used", id_)
        return True


_EMPTY = content_key("")


def _register(db: sqlite3.Connection, given: Provenance) -> tuple[int, Provenance]:
    """Find or create the import's row. Terms that are not given again stay as they were."""
    taken = {name for (name,) in db.execute("SELECT name FROM imports")}
    name, nth = given.name, 1
    while name in taken:
        nth += 1
        name = f"{given.name}-{nth}"
    row, name, license_, citation, shareable = db.execute(
        """INSERT INTO imports (key, name, license, citation, shareable, at)
           VALUES (?, ?, ?, ?, ?, ?)
           ON CONFLICT (key) DO UPDATE SET license = coalesce(excluded.license, license),
               citation = coalesce(excluded.citation, citation),
               shareable = excluded.shareable AND shareable
           RETURNING id, name, license, citation, shareable""",
        (given.key, name, given.license, given.citation, given.shareable, labels.now()),
    ).fetchone()
    return row, replace(
        given, name=name, license=license_, citation=citation, shareable=bool(shareable)
    )
