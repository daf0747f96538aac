"""Results of a batched function, remembered by input: in memory, and on disk for later runs."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from elba_pl.storage.cache import reading_cached
from elba_pl.storage.memo_file import MemoFile
from elba_pl.storage.stopwatch import phase

Item = TypeVar("Item")
Value = TypeVar("Value")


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
