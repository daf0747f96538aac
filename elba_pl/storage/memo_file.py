"""A memo's SQLite file, which processes share, and which may be read-only."""

import hashlib
import logging
import sqlite3
import zlib
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from elba_pl.storage.errors import ElbaError

log = logging.getLogger(__name__)

_LOCK_SECONDS = 600
_UNWRITABLE = ("SQLITE_READONLY", "SQLITE_CANTOPEN")  # with their variants
# Ends the key of a value's checksum. It has a row of its own, so that older files still serve.
_CHECKSUM = b"crc"


@dataclass(frozen=True)
class MemoFile:
    path: Path

    def read(self, keys: Iterable[Hashable]) -> dict[Hashable, bytes]:
        """Return the values of those keys that have one."""
        if not self.path.exists():
            return {}
        with self._naming_faults(), self._connect() as database:
            if not database.execute("PRAGMA table_info(memo)").fetchall():
                return {}
            found = {key: _checked_value(database, _digest(key)) for key in keys}
        return {key: value for key, value in found.items() if value is not None}

    def add(self, values: Mapping[Hashable, bytes]) -> dict[Hashable, bytes]:
        """Store values, and return those to go on with: another process's, if it was first."""
        with self._naming_faults():
            try:
                self._insert(values)
            except (OSError, sqlite3.OperationalError) as error:
                if not _is_unwritable(error):
                    raise
                _warn_once(self.path.parent)
        return {**values, **self.read(values)}

    def _insert(self, values: Mapping[Hashable, bytes]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._connect() as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS memo (key BLOB PRIMARY KEY, value)")
            for key, value in values.items():
                digest = _digest(key)
                new = database.execute("INSERT OR IGNORE INTO memo VALUES (?, ?)", (digest, value))
                if new.rowcount:
                    checksum = digest + _CHECKSUM, zlib.crc32(value)
                    database.execute("REPLACE INTO memo VALUES (?, ?)", checksum)

    def _connect(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self.path, _LOCK_SECONDS))

    @contextmanager
    def _naming_faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise ElbaError(
                f"{self.path}: {error}. If the disk is not full, delete this cache file."
            ) from error


def _is_unwritable(error: OSError | sqlite3.Error) -> bool:
    return isinstance(error, OSError) or error.sqlite_errorname.startswith(_UNWRITABLE)


def _digest(key: Hashable) -> bytes:
    return hashlib.sha256(repr(key).encode()).digest()[:16]


def _checked_value(database: sqlite3.Connection, digest: bytes) -> bytes | None:
    keys = digest, digest + _CHECKSUM
    rows = dict(database.execute("SELECT key, value FROM memo WHERE key IN (?, ?)", keys))
    value, checksum = map(rows.get, keys)
    if checksum is not None and not (isinstance(value, bytes) and zlib.crc32(value) == checksum):
        raise sqlite3.DatabaseError("a value in it is damaged")
    return value


@cache
def _warn_once(folder: Path) -> None:
    log.warning("%s cannot be written to, so what is new is not kept for later runs.", folder)
