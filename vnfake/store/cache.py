"""Costly results for single texts (words, signatures, encodings), kept by content."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from vnfake.store.database import connect, transaction

_SCHEMA = "CREATE TABLE results (key BLOB PRIMARY KEY, value BLOB NOT NULL);"


def cached(
    path: Path,
    recipe: str,
    texts: Sequence[str],
    compute: Callable[[list[str]], Iterable[bytes]],
    commit_every: int = 256,
) -> list[bytes]:
    """One result for each text, computing only those that ``recipe`` has never been run on.

    ``recipe`` names the computation and the version of all that affects it. ``compute`` yields
    results in order. They are stored as they come, so an interrupted run keeps its work.
    """
    keys = [hashlib.sha256(f"{recipe}\0{text}".encode()).digest()[:16] for text in texts]
    with closing(connect(path, _SCHEMA, 1)) as db:
        found: dict[bytes, bytes] = {}
        for key in keys:
            found.update(db.execute("SELECT key, value FROM results WHERE key = ?", (key,)))
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
        results = zip(missing, compute(list(missing.values())) if missing else (), strict=True)
        while batch := list(islice(results, commit_every)):
            with transaction(db):
                db.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", batch)
            found.update(batch)
    return [found[key] for key in keys]
