"""Costly results for single texts (words, signatures, encodings), kept by content."""

import hashlib
import zlib
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path

from vnfake.store.database import Database, transaction

_DATABASE = Database(
    "CREATE TABLE results (key BLOB PRIMARY KEY, value BLOB NOT NULL, crc INTEGER NOT NULL);",
    version=1,
    remedy="Delete it: it holds only results that can be computed again.",
)


def cached(
    path: Path,
    recipe: str,
    texts: Sequence[str],
    compute: Callable[[list[str]], Iterable[bytes]],
    commit_every: int = 256,
) -> list[bytes]:
    """One result for each text, computing only those that ``recipe`` has never been run on.

    ``recipe`` names the computation and the version of all that affects it. ``compute`` yields
    results in order. They are stored as they come, so an interrupted run keeps its work. One
    that was damaged on disk is computed again.
    """
    keys = [hashlib.sha256(f"{recipe}\0{text}".encode()).digest()[:16] for text in texts]
    with _DATABASE.open(path) as db:
        found: dict[bytes, bytes] = {}
        for key in keys:
            for value, crc in db.execute("SELECT value, crc FROM results WHERE key = ?", (key,)):
                if isinstance(value, bytes) and zlib.crc32(key + value) == crc:
                    found[key] = value
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
        results = zip(missing, compute(list(missing.values())) if missing else (), strict=True)
        while batch := list(islice(results, commit_every)):
            with transaction(db):
                rows = ((key, value, zlib.crc32(key + value)) for key, value in batch)
                db.executemany("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", rows)
            found.update(batch)
    return [found[key] for key in keys]
