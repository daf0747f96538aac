"""Rows that grow in place, although whoever holds them never sees them change."""

from dataclasses import dataclass

from torch import Tensor

_SPARE = 64  # rows


@dataclass
class _Reel:
    tensor: Tensor
    used: int


class Tape:
    """Rows lie along the last axis but one."""

    def __init__(self, rows: Tensor) -> None:
        self._reel, self._length = _Reel(rows, rows.shape[-2]), rows.shape[-2]

    def __len__(self) -> int:
        return self._length

    @property
    def rows(self) -> Tensor:
        return self._reel.tensor[..., : self._length, :]

    def extended(self, scratch: int = 0) -> tuple["Tape", Tensor]:
        """A tape with one more row, to be filled in through the view, which ends in `scratch`.

        Only the first to extend a tape does so in place. A second gets a copy.
        """
        reel, wanted = self._reel, self._length + 1 + scratch
        if reel.used != self._length or reel.tensor.shape[-2] < wanted:
            *outer, _, width = reel.tensor.shape
            reel = _Reel(reel.tensor.new_empty(*outer, wanted + _SPARE, width), self._length)
            reel.tensor[..., : self._length, :] = self.rows
        longer = Tape(reel.tensor)
        longer._reel, longer._length = reel, self._length + 1
        reel.used += 1
        return longer, reel.tensor[..., :wanted, :]
