"""The views of an episode's past, as `info` holds them."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from elba_pl.contracts.timeline import Frames


class PastFrames(NDArrayOperatorsMixin, Sequence[Frames]):
    """Stands for an array, (steps, size, size, 3), which is read when it is first used.

    It cannot be an array itself: Gymnasium's vector environments stack those, and pasts differ in
    length. It has an array's attributes, and `np.asarray` gives the array.

    Args:
        read: Returns the frames.
    """

    def __init__(self, read: Callable[[], Frames]) -> None:
        self._read = read

    @cached_property
    def _frames(self) -> Frames:
        return self._read()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        frames = np.asarray(self._frames, dtype)
        return frames.copy() if copy else frames

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        arrays = (each._frames if isinstance(each, PastFrames) else each for each in inputs)
        return getattr(ufunc, method)(*arrays, **options)

    def __len__(self) -> int:
        return len(self._frames)

    def __getitem__(self, index: Any) -> Any:
        return self._frames[index]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._frames, name)

    def __eq__(self, other: Any) -> Any:
        """Two pasts are equal as a whole, which is what Gymnasium's checker asks."""
        if isinstance(other, PastFrames):
            return np.bool_(np.array_equal(self._frames, other._frames))
        return self._frames == other

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the frames, and not the corpus."""
        return PastFrames, (self._frames.view,)
