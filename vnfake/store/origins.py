"""Where each article and its label came from, for the whole corpus at once."""

import sqlite3
from dataclasses import dataclass, field

from vnfake.store import labels
from vnfake.text.accounts import is_social


@dataclass(slots=True)
class Origin:
    """``key`` is the content hash. An article is ``shareable`` if any import that holds it is.

    ``posted`` means that a copy's author is a social account, whatever the other copies are.
    """

    key: str
    imports: list[str] = field(default_factory=list)
    labelled_by: list[str] = field(default_factory=list)
    shareable: bool = False
    posted: bool = False


def origins(db: sqlite3.Connection) -> dict[str, Origin]:
    found: dict[str, Origin] = {}
    copies = db.execute(
        """SELECT articles.id, articles.key, name, shareable, author, url, source FROM articles
           JOIN copies ON article = seq JOIN imports ON imports.id = import ORDER BY seq, import"""
    )
    for id_, key, name, shareable, author, url, source in copies:
        origin = found.setdefault(id_, Origin(key))
        if name not in origin.imports:
            origin.imports.append(name)
        origin.shareable |= bool(shareable)
        origin.posted |= bool(author) and is_social(f"{url} {source}")
    for seq, id_ in db.execute("SELECT seq, id FROM articles WHERE label NOT NULL OR disputed"):
        events = labels.deciding(labels.history(db, seq))
        found[id_].labelled_by = list(dict.fromkeys(event.origin for event in events))
    return found
