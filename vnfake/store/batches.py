"""An import that is read more than once. Each reading is a batch; nothing in one is erased."""

import sqlite3
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from vnfake.store import labels
from vnfake.store.article import Article, unique_id
from vnfake.store.intake import ID_TAKEN, Intake
from vnfake.store.report import ImportReport

UNKNOWN_BATCH = 0  # of rows stored in format 1, which may be from several files of one name


class Copy(NamedTuple):
    """One row of an import. ``ref`` is its id, else its URL; ``seq`` numbers its article."""

    number: int
    seq: int
    ref: str
    batch: int
    names_article: bool  # it has an id, and is the article's first copy


class Batches:
    """The batches of one import, and one more. Use it inside a transaction."""

    def __init__(self, db: sqlite3.Connection, report: ImportReport) -> None:
        self._db, self._report = db, report
        query = "SELECT id FROM imports WHERE key = ?"
        found = db.execute(query, (report.provenance.key,)).fetchone()
        self._import: int | None = found[0] if found else None
        (self.newest,) = db.execute(
            "SELECT ifnull(max(batch), 0) + 1 FROM copies WHERE import = ?", (self._import,)
        ).fetchone()
        self._intake = Intake(db, report, self.newest)

    def copies(self) -> list[Copy]:
        """The rows that are not withdrawn, batch by batch. A new import has none."""
        rows = self._db.execute(
            """SELECT id, article, ref, batch, ref NOT IN ('', ifnull(url, '')) AND id = (
                   SELECT min(id) FROM copies WHERE article = own.article AND NOT withdrawn)
               FROM copies AS own WHERE import = ? AND NOT withdrawn
               ORDER BY batch, position, id""",
            (self._import,),
        )
        return [Copy(*row) for row in rows]

    def add(self, articles: Iterable[Article]) -> None:
        """Store the newest batch."""
        for article in articles:
            self._intake.add(article)

    def content(self, copy: Copy) -> str:
        """The title and body of a row's article."""
        query = "SELECT title || char(10) || text FROM texts WHERE article = ?"
        return self._db.execute(query, (copy.seq,)).fetchone()[0]

    def article_id(self, copy: Copy) -> str:
        """The id that a row's article has now."""
        return self._db.execute("SELECT id FROM articles WHERE seq = ?", (copy.seq,)).fetchone()[0]

    def withdraw(self, copies: Iterable[Copy]) -> None:
        """Take rows and their labels out of use, and with them each article that has no other."""
        for copy in copies:
            query = "UPDATE copies SET withdrawn = ? WHERE id = ?"
            self._db.execute(query, (self.newest, copy.number))
            labels.update_article(self._db, copy.seq)

    def undo_latest_withdrawal(self) -> int:
        """Bring back the rows that were withdrawn last, and return how many they are."""
        restored = self._db.execute(
            """UPDATE copies SET withdrawn = 0 WHERE import = :import AND withdrawn
               AND withdrawn = (SELECT max(withdrawn) FROM copies WHERE import = :import)
               RETURNING article""",
            {"import": self._import},
        ).fetchall()
        for (seq,) in restored:
            labels.update_article(self._db, seq)
        return len(restored)

    def record_weaker_labels(self) -> list[Copy]:
        """Take back the checked labels that the newest batch no longer gives. Returns its rows."""
        for seq, event in self._intake.weaker_labels:
            labels.record(self._db, seq, event)
        numbers = {event.copy for _, event in self._intake.weaker_labels}
        return [copy for copy in self.copies() if copy.number in numbers] if numbers else []

    def has_stranded_answers(self, copy: Copy) -> bool:
        """Whether a person has labelled the row's article, and it is now withdrawn."""
        query = "SELECT withdrawn AND label NOT NULL FROM articles WHERE seq = ?"
        return bool(self._db.execute(query, (copy.seq,)).fetchone()[0])

    def move_answers(self, old: Copy, new: Copy) -> bool:
        """Give people's answers to another article, unless it has its own. Returns whether."""
        if any(event.by_person for event in labels.history(self._db, new.seq)):
            return False
        query = "UPDATE labels SET article = ? WHERE article = ? AND copy IS NULL"
        self._db.execute(query, (new.seq, old.seq))
        for copy in (old, new):
            labels.update_article(self._db, copy.seq)
        return True

    def rename(self, wanted: Mapping[int, str]) -> None:
        """Give articles, by ``seq``, the ids that their rows have now. A withdrawn one yields."""
        before = {seq: self._id_and_key(seq) for seq in wanted}
        for seq in wanted:  # first free all their ids, since they may be trading them
            self._db.execute("UPDATE articles SET id = char(1) || seq WHERE seq = ?", (seq,))
        old_ids = {id_ for id_, _ in before.values()}
        clashes = [id_ for id_ in self._report.notes.pop(ID_TAKEN, ()) if id_ not in old_ids]
        for seq, id_ in wanted.items():
            old_id, key = before[seq]
            query = "SELECT seq, key, withdrawn FROM articles WHERE id = ?"
            if holder := self._db.execute(query, (id_,)).fetchone():
                holder_seq, holder_key, is_withdrawn = holder
                if is_withdrawn:
                    self._set_id(holder_seq, unique_id(id_, holder_key), changed=True)
                else:
                    clashes.append(id_ := unique_id(id_, key))
            self._set_id(seq, id_, changed=id_ != old_id)
        if clashes:
            self._report.notes[ID_TAKEN] = clashes

    def _id_and_key(self, seq: int) -> tuple[str, str]:
        return self._db.execute("SELECT id, key FROM articles WHERE seq = ?", (seq,)).fetchone()

    def _set_id(self, seq: int, id_: str, *, changed: bool) -> None:
        query = "UPDATE articles SET id = ?, revision = revision + ? WHERE seq = ?"
        self._db.execute(query, (id_, changed, seq))
