"""Where each article and its label came from, for the whole corpus at once."""

import json
import sqlite3
from dataclasses import dataclass, field, replace
from functools import cache

from vnfake.store import labels
from vnfake.store.article import NAME_SEPARATOR, Terms, is_shareable


@dataclass(slots=True)
class Origin:
    """``key`` is the content hash, and ``terms`` has an entry for each set that holds the text.

    ``labelled_by`` names the imports and people behind the label, and ``people`` those that are
    people. ``credits`` holds the authors and sources that each import, by its key, gave.
    """

    key: str
    terms: list[Terms] = field(default_factory=list)
    labelled_by: list[str] = field(default_factory=list)
    people: tuple[str, ...] = ()
    credits: list[tuple[str, str | None, str | None]] = field(default_factory=list)

    @property
    def shareable(self) -> bool:
        return is_shareable(self.terms)


def origins(db: sqlite3.Connection) -> dict[str, Origin]:
    """The origin of each article, by id."""
    found: dict[str, Origin] = {}
    terms_of = cache(_terms)
    copies = db.execute(
        """SELECT articles.id, articles.key, imports.key, author, source, copies.withdrawn,
                  terms, name, license, citation, shareable
           FROM articles JOIN copies ON article = seq JOIN imports ON imports.id = import
           WHERE NOT articles.withdrawn ORDER BY seq, import"""
    )
    for id_, key, import_key, author, source, withdrawn, *stated in copies:
        origin = found.setdefault(id_, Origin(key))
        # Withdrawing a row does not free its text from a restriction.
        binding = (terms for terms in terms_of(*stated) if not (withdrawn and terms.shareable))
        origin.terms += [terms for terms in binding if terms not in origin.terms]
        if not withdrawn:
            origin.credits.append((import_key, author, source))

    imports = {name for (name,) in db.execute("SELECT name FROM imports")}
    labelled = db.execute(
        "SELECT seq, id FROM articles WHERE (label NOT NULL OR disputed) AND NOT withdrawn"
    )
    for seq, id_ in labelled:
        origin = found[id_]
        sets = imports.union(terms.name for terms in origin.terms)
        is_person: dict[str, bool] = {}
        for event in labels.deciding(labels.history(db, seq)):
            if event.by_person or event.origin in sets:
                is_person[event.origin] = event.by_person
            else:  # a release named them, and a name that is none of its sets is a person's
                is_person |= {name: name not in sets for name in event.origin.split(NAME_SEPARATOR)}
        origin.labelled_by = list(is_person)
        origin.people = tuple(name for name in is_person if is_person[name])
    return found


def _terms(
    passed_on: str | None, name: str, license: str | None, citation: str | None, shareable: int
) -> list[Terms]:
    """A copy's own terms, with those of its import filling the gaps."""
    try:
        own = [Terms(**terms) for terms in json.loads(passed_on or "[{}]")]
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError(f"the terms of {name} are not JSON") from error
    return [
        replace(
            terms,
            name=terms.name or name,
            license=terms.license or license,
            citation=terms.citation or citation,
            shareable=terms.shareable and bool(shareable),
        )
        for terms in own
    ]
