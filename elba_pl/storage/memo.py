"""Results of a batched function, remembered by input: in memory, and on disk for later runs."""

import hashlib
import sqlite3
import zlib
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from elba_pl.storage.cache import reading_cached
from elba_pl.storage.errors import ElbaError, warn_once
from elba_pl.storage.stopwatch import phase

Item = TypeVar("Item")
Value = TypeVar("Value")

_LOCK_SECONDS = 600
_UNWRITABLE = ("SQLITE_READONLY", "SQLITE_CANTOPEN")  # with their variants


@dataclass(frozen=True)
class MemoFile:
    path: Path

    def read(self, keys: Iterable[Hashable]) -> dict[Hashable, bytes]:
        """Return the values of those keys that have one."""
        if not self.path.exists():
            return {}
        with self._naming_faults(), self._connect() as database:
            if not database.execute("PRAGMA table_info(kept)").fetchall():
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
                warn_once(f"{self.path.parent} cannot be written to, so what is new is not kept.")
        return {**values, **self.read(values)}

    def _insert(self, values: Mapping[Hashable, bytes]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        rows = [(_digest(key), value, zlib.crc32(value)) for key, value in values.items()]
        with self._connect() as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, value, crc)")
            database.executemany("INSERT OR IGNORE INTO kept VALUES (?, ?, ?)", rows)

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
    row = database.execute("SELECT value, crc FROM kept WHERE key = ?", [digest]).fetchone()
    value, checksum = row or (None, None)
    if row and not (isinstance(value, bytes) and zlib.crc32(value) == checksum):
        raise sqlite3.DatabaseError("a value in it is damaged")
    return value


class Memo(Generic[Value]):
    def __init__(
        self,
        name: str,
        kind: Any = Any,
        file: Callable[[], Path] | None = None,
        capacity: int = 20_000,
    ) -> None:
        """
        Args:
            name: What the values are; the stopwatch's phase for computing them.
            kind: Their type, for reading them back.
            file: Gives an SQLite file, named after all that they depend on besides their input.
            capacity: How many stay in memory. With 0 and no file, nothing is remembered.
        """
        self._name, self._kind, self._file, self._capacity = name, kind, file, capacity
        self._recent: OrderedDict[Hashable, Value] = OrderedDict()

    def map(
        self,
        compute: Callable[[list[Item]], Sequence[Value]],
        items: Sequence[Item],
        key: Callable[[Item], Hashable] = lambda item: item,
    ) -> list[Value]:
        """`compute(items)`, which is given only those that are new. A file keys by `repr`."""
        keys = list(map(key, items))
        found = {each: self._recent[each] for each in keys if each in self._recent}
        if new := {k: item for k, item in zip(keys, items, strict=True) if k not in found}:
            with phase(self._name):
                found |= self._fetch(compute, new)
        for each, value in found.items():
            self._recent[each] = value
            self._recent.move_to_end(each)
        while len(self._recent) > self._capacity:
            self._recent.popitem(last=False)
        return [found[each] for each in keys]

    def _fetch(
        self, compute: Callable[[list[Item]], Sequence[Value]], items: Mapping[Hashable, Item]
    ) -> dict[Hashable, Value]:
        if self._file is None:
            return dict(zip(items, compute(list(items.values())), strict=True))
        file = MemoFile(self._file())
        stored = file.read(items)
        if missing := [key for key in items if key not in stored]:
            values = map(msgspec.msgpack.encode, compute([items[key] for key in missing]))
            stored |= file.add(dict(zip(missing, values, strict=True)))
        with reading_cached(file.path):
            return {key: msgspec.msgpack.decode(stored[key], type=self._kind) for key in items}
