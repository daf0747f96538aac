"""A `Text` space that takes any character, and that survives `AsyncVectorEnv`'s shared memory.

That class reads its shared memory once, and counts on getting a view of it. For its own `Text`
it gets strings, which never change (Gymnasium's issue 1164). This space gives it a view.
"""

import multiprocessing
import string
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import utils
from numpy.typing import NDArray

_ENCODING = "utf-32-le", "surrogatepass"  # one number a character, whichever it is


class UnicodeText(spaces.Text):
    """Any string up to a length. `charset` serves only to sample and to flatten."""

    def __init__(self, max_length: int, charset: str = string.printable) -> None:
        super().__init__(max_length, min_length=0, charset=charset)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length


class _SharedTexts(Sequence[str]):
    """The texts as they are now. A copy, which is what a user gets by default, is a tuple."""

    def __init__(self, rows: NDArray[np.uint32]) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        row = self._rows[index]
        return row[1 : 1 + row[0]].tobytes().decode(*_ENCODING)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


def _rows(space: UnicodeText, shared_memory: Any) -> NDArray[np.uint32]:
    """Each row is a text's length, and then its characters."""
    return np.frombuffer(shared_memory.get_obj(), np.uint32).reshape(-1, 1 + space.max_length)


@utils.create_shared_memory.register(UnicodeText)
def _create(space: UnicodeText, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return ctx.Array(np.dtype(np.uint32).char, n * (1 + space.max_length))


@utils.read_from_shared_memory.register(UnicodeText)
def _read(space: UnicodeText, shared_memory: Any, n: int = 1) -> Any:
    return _SharedTexts(_rows(space, shared_memory))


@utils.write_to_shared_memory.register(UnicodeText)
def _write(space: UnicodeText, index: int, value: Any, shared_memory: Any) -> None:
    row = _rows(space, shared_memory)[index]
    row[0], row[1 : 1 + len(value)] = len(value), np.frombuffer(value.encode(*_ENCODING), np.uint32)
