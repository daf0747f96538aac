"""Results of a batched function, remembered by input: in memory, and on disk for later runs."""

import hashlib
import sqlite3
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from elba_pl.storage.errors import ElbaError
from elba_pl.storage.stopwatch import phase

Item = TypeVar("Item")
Value = TypeVar("Value")

_LOCK_SECONDS = 600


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
        digests = {key: hashlib.sha256(repr(key).encode()).digest()[:16] for key in items}
        stored = self._read(digests)
        if missing := [key for key in items if key not in stored]:
            values = map(msgspec.msgpack.encode, compute([items[key] for key in missing]))
            rows = list(zip((digests[key] for key in missing), values, strict=True))
            with self._database() as database:
                database.executemany("INSERT OR IGNORE INTO memo VALUES (?, ?)", rows)
            stored = self._read(digests)  # if another process was first, all go on with its value
        return stored

    def _read(self, digests: Mapping[Hashable, bytes]) -> dict[Hashable, Value]:
        with self._database() as database:
            rows = {
                key: database.execute("SELECT value FROM memo WHERE key = ?", (digest,)).fetchone()
                for key, digest in digests.items()
            }
            return {
                key: msgspec.msgpack.decode(row[0], type=self._kind)
                for key, row in rows.items()
                if row
            }

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        assert self._file is not None
        (file := self._file()).parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(file, _LOCK_SECONDS)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS memo (key BLOB PRIMARY KEY, value)")
                yield database
        except (sqlite3.Error, msgspec.DecodeError) as error:
            raise ElbaError(
                f"{file}: {error}. Check the free space, or delete this cache file."
            ) from error
