"""The labels that people gave, and taking them back.

The history is only ever appended to. An undo writes a withdrawal and then, if the answer had
replaced an earlier one, that earlier answer again, with its own person and time.
"""

from dataclasses import dataclass

from vnfake.store import labels
from vnfake.store.article import Label, Standing
from vnfake.store.corpus import Corpus


@dataclass(frozen=True, slots=True)
class Answer:
    """``by`` gave the article ``id`` this label, at an ISO 8601 time."""

    id: str
    label: Label
    by: str
    at: str


class AnswerBook(Corpus):
    """The corpus, with the queries that labelling needs. None of them reads an article's text."""

    def standings(self) -> dict[str, Standing]:
        """Where each article stands, by id, in order of arrival."""
        return dict(
            self._db.execute(
                """SELECT id, CASE WHEN disputed THEN 'disputed' WHEN assumed THEN 'assumed'
                              ELSE coalesce(label, 'unlabelled') END FROM articles ORDER BY seq"""
            )
        )

    def keys(self) -> dict[str, str]:
        """Each article's content hash, by id."""
        return dict(self._db.execute("SELECT id, key FROM articles"))

    def answers(self, id_: str | None = None) -> list[Answer]:
        """The answers, for one article or all, that were not undone. Oldest first."""
        only, values = ("", ()) if id_ is None else ("AND seq = ?", (self._seq(id_),))
        rows = self._db.execute(
            f"""SELECT labels.id, articles.id, labels.label, origin, at
                FROM labels JOIN articles ON seq = article
                WHERE copy IS NULL {only} ORDER BY labels.id""",
            values,
        )
        standing: dict[str, list[tuple[int, Answer]]] = {}
        beneath: dict[str, list[tuple[int, Answer]]] = {}
        for number, *fields in rows:
            answer = Answer(*fields)
            if not answer.label:
                beneath[answer.id] = standing.pop(answer.id, [])[:-1]
            elif (earlier := beneath.pop(answer.id, None)) and earlier[-1][1] == answer:
                standing[answer.id] = earlier
            else:
                standing.setdefault(answer.id, []).append((number, answer))
        return [answer for _, answer in sorted(p for stack in standing.values() for p in stack)]

    def take_back(self, id_: str, *, by: str) -> None:
        """Undo the article's latest answer."""
        with self.transaction():
            earlier = self.answers(id_)[-2:-1]
            self.set_label(id_, None, by=by)
            for answer in earlier:
                event = labels.LabelEvent(answer.label, False, answer.by, answer.at, None)
                labels.record(self._db, self._seq(id_), event)
