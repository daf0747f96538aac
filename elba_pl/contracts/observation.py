"""What an agent perceives at one step."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.timeline import Frames
from elba_pl.teach.lexicon import CLASS_INDEX

POINTED = 128  # in masks, added to the class index of an instance that the pointer would click


@dataclass(frozen=True, eq=False)
class Observation:
    """The agent's view. Every field but the frame is ground truth, and None unless granted.

    Attributes:
        frame: RGB, (size, size, 3).
        masks: (size, size), the `CLASS_INDEX` of the object at each pixel, or 0 for none.
            `POINTED` is added on the one instance of each class that the pointer would click.
    """

    frame: Frames
    masks: NDArray[np.uint8] | None = None

    @cached_property
    def view_id(self) -> int:
        """A checksum of all that is seen, by which an agent knows a view again."""
        checksum = zlib.crc32(self.frame.tobytes())
        return checksum if self.masks is None else zlib.crc32(self.masks.tobytes(), checksum)

    def shows(self, object_class: str) -> bool:
        """Return whether an object of this class is in view for the pointer to click."""
        assert self.masks is not None, "only an agent that is granted masks can tell"
        return bool(np.any(self.masks == CLASS_INDEX[object_class] + POINTED))
