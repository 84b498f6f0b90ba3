"""The history of an article's label, and the one rule that turns it into today's label."""

import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime

from vnfake.store.article import Label


@dataclass(frozen=True, slots=True)
class LabelEvent:
    """A label as given: by the import or person named in ``origin``, at an ISO 8601 time."""

    label: Label | None
    assumed: bool
    origin: str
    at: str
    copy: int | None

    @property
    def by_person(self) -> bool:
        return self.copy is None


def now() -> str:
    """The time as a label event records it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def history(db: sqlite3.Connection, seq: int) -> list[LabelEvent]:
    """An article's label events, oldest first, less those of withdrawn copies."""
    rows = db.execute(
        """SELECT label, assumed, origin, at, copy FROM labels LEFT JOIN copies ON copies.id = copy
           WHERE labels.article = ? AND NOT ifnull(withdrawn, 0) ORDER BY labels.id""",
        (seq,),
    )
    return [LabelEvent(label, bool(assumed), *rest) for label, assumed, *rest in rows]


def record(db: sqlite3.Connection, seq: int, event: LabelEvent) -> bool:
    """Append an event and update the article's label. Returns whether it is now disputed."""
    db.execute(
        "INSERT INTO labels (article, label, assumed, origin, at, copy) VALUES (?, ?, ?, ?, ?, ?)",
        (seq, event.label, event.assumed, event.origin, event.at, event.copy),
    )
    return update_article(db, seq)


def deciding(events: list[LabelEvent]) -> list[LabelEvent]:
    """The events of a history that make today's label.

    The latest word of a person wins. Else the copies' checked labels count, and assumed labels
    only where there is no checked one.
    """
    latest = [event for event in {event.copy: event for event in events}.values() if event.label]
    return [e for e in latest if e.by_person] or [e for e in latest if not e.assumed] or latest


def update_article(db: sqlite3.Connection, seq: int) -> bool:
    """Store what an article's copies and labels now make of it. Returns whether it is disputed."""
    live_copies, debunk = db.execute(
        "SELECT count(*), total(debunk) > 0 FROM copies WHERE article = ? AND NOT withdrawn", (seq,)
    ).fetchone()
    events = [] if debunk else deciding(history(db, seq))
    given = {event.label for event in events}
    disputed = len(given) > 1
    label = given.pop() if len(given) == 1 else None
    db.execute(
        """UPDATE articles SET (label, assumed, disputed, debunk, withdrawn) = (?, ?, ?, ?, ?)
           WHERE seq = ?""",
        (label, label is not None and events[0].assumed, disputed, debunk, not live_copies, seq),
    )
    return disputed
