"""SQLite files with a format version and explicit transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vnfake.errors import VnfakeError

WAIT_FOR_WRITER_SECONDS = 120


def connect(path: Path, schema: str, version: int) -> sqlite3.Connection:
    """Open a database, creating it from ``schema`` (statements ending in ``;``) if it is new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, timeout=WAIT_FOR_WRITER_SECONDS, isolation_level=None)
    try:
        db.execute("PRAGMA foreign_keys = ON")
        if _version(db) == 0:
            _create(db, path, schema, version)
        if _version(db) != version:
            raise VnfakeError(
                f"{path} has format {_version(db)}, and this vnfake reads format {version}. "
                "Upgrade vnfake to open it."
            )
    except sqlite3.DatabaseError as error:
        db.close()
        raise VnfakeError(
            f"Cannot open {path}: {error}. If it is damaged, restore it from a backup or move "
            "it away."
        ) from error
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def transaction(db: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    """All of the block's writes or none. Inside another transaction, it is part of that one."""
    if db.in_transaction:
        yield
        return
    db.execute(f"BEGIN {mode}")
    with db:
        yield


def _version(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def _create(db: sqlite3.Connection, path: Path, schema: str, version: int) -> None:
    from filelock import FileLock

    # Switching to WAL fails at once, without waiting, when two processes try it together.
    with FileLock(path.with_name(".create.lock")):
        if _version(db) == 0:
            db.execute("PRAGMA journal_mode = WAL")
            db.executescript(f"BEGIN; {schema} PRAGMA user_version = {version}; COMMIT;")
