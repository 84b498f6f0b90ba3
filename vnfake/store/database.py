"""SQLite files with a format version and explicit transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from vnfake.errors import NewerFormat, VnfakeError

WAIT_FOR_WRITER_SECONDS = 120
RESTORE = "Restore it from a backup, or save what is left with `sqlite3 FILE .recover`."

_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)
_DISK = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
)


class DatabaseFailure(VnfakeError):
    """A database is damaged, busy or out of room. Its unfinished transaction was undone."""


@dataclass(frozen=True)
class Database:
    """A kind of file. ``schema`` is statements ending in ``;``, and ``remedy`` is for damage."""

    schema: str
    version: int
    remedy: str

    @contextmanager
    def open(self, path: Path) -> Iterator[sqlite3.Connection]:
        """Open the file, creating it if it is new. A failure in the block names it."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            self.blamed(path),
            closing(sqlite3.connect(path, WAIT_FOR_WRITER_SECONDS, isolation_level=None)) as db,
        ):
            db.execute("PRAGMA foreign_keys = ON")
            if _version(db) == 0:
                self._create(db, path)
            if _version(db) != self.version:
                raise NewerFormat(path, _version(db), self.version)
            yield db

    @contextmanager
    def blamed(self, path: Path) -> Iterator[None]:
        """Put SQLite's failures in the block down to this file."""
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            raise DatabaseFailure(self._explained(path, error)) from error

    def _create(self, db: sqlite3.Connection, path: Path) -> None:
        from filelock import FileLock

        # Switching to WAL fails at once, without waiting, when two processes try it together.
        with FileLock(path.with_name(".create.lock")):
            if _version(db) == 0:
                db.execute("PRAGMA journal_mode = WAL")
                stamp = f"PRAGMA user_version = {self.version};"
                db.executescript(f"BEGIN; {self.schema} {stamp} COMMIT;")

    def _explained(self, path: Path, error: sqlite3.DatabaseError) -> str:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _BUSY:
            return f"Another command is writing to {path}. Run this one again when it has ended."
        if code in _DISK:
            return (
                f"Cannot use {path}: {error}. Check its permissions and the free disk space, then "
                "run the command again."
            )
        return f"{path} is damaged ({' '.join(str(error).split())[:80]}). {self.remedy}"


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
