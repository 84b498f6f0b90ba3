"""The labels that people gave, and taking them back.

The history is only ever appended to. An undo writes an empty label and then, if the answer had
replaced an earlier one, that earlier answer again, with its own person and time.
"""

import sqlite3
from dataclasses import dataclass

from vnfake.store import labels
from vnfake.store.article import Label


@dataclass(frozen=True, slots=True)
class Answer:
    """``by`` gave the article ``id`` this label, at an ISO 8601 time."""

    id: str
    label: Label
    by: str
    at: str


def current(db: sqlite3.Connection, seq: int | None = None) -> list[Answer]:
    """The answers that were not undone, oldest first, for one article or for all."""
    only, values = ("", ()) if seq is None else ("AND seq = ?", (seq,))
    rows = db.execute(
        f"""SELECT labels.id, articles.id, labels.label, origin, at
            FROM labels JOIN articles ON seq = article
            WHERE copy IS NULL {only} ORDER BY labels.id""",
        values,
    )
    stacks: dict[str, list[tuple[int, Answer]]] = {}  # each article's answers, with their order
    uncovered: dict[str, list[tuple[int, Answer]]] = {}  # what lay under an answer just undone
    for number, *fields in rows:
        answer = Answer(*fields)
        if not answer.label:
            uncovered[answer.id] = stacks.pop(answer.id, [])[:-1]
        elif (earlier := uncovered.pop(answer.id, None)) and earlier[-1][1] == answer:
            stacks[answer.id] = earlier
        else:
            stacks.setdefault(answer.id, []).append((number, answer))
    return [answer for _, answer in sorted(pair for stack in stacks.values() for pair in stack)]


def take_back(db: sqlite3.Connection, seq: int, by: str) -> None:
    """Undo an article's latest answer, so that the one before it counts again."""
    earlier = current(db, seq)[-2:-1]
    labels.record(db, seq, labels.LabelEvent(None, False, by, labels.now(), None))
    for answer in earlier:
        labels.record(db, seq, labels.LabelEvent(answer.label, False, answer.by, answer.at, None))
