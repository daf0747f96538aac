"""What an agent perceives at one step."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.timeline import Frames
from elba_pl.teach.lexicon import CLASS_INDEX

POINTED = 128  # in masks, added to the class index of an instance that the pointer would click
NO_INSTANCE = -1
_SPRAY = 1 / 64  # of the view's width
_MOST_SPRAYED = 0.03  # of the view's pixels


def spray_reach(size: int) -> int:
    """Return by how many pixels drops and flames stray from their object, in a view so wide."""
    return max(1, round(_SPRAY * size))


class VisibleObject(NamedTuple):
    """An object in view: its type, and those of its states that show.

    Attributes:
        object_type: AI2-THOR's, such as `TomatoSliced` or `SinkBasin`.
        is_held: Whether it is in the agent's hand, or lies on what is.
        is_open: For what has a door or a lid.
        is_on: Whether it is switched on or, for a burner, lit.
        is_dirty: For dishes and cloths.
        is_cooked: For food.
        liquid: `water` or `coffee`, if it holds any.
    """

    object_type: str
    is_held: bool = False
    is_open: bool = False
    is_on: bool = False
    is_dirty: bool = False
    is_cooked: bool = False
    liquid: str | None = None


class Percept(NamedTuple):
    """Instance masks, depth and states. Numbers hold for one view only, so they identify nothing.

    Attributes:
        instances: (size, size), an index into `objects` for each pixel, or `NO_INSTANCE`.
        depth: (size, size), metres along the camera's axis. The view is 90 degrees wide.
        objects: In the order of their first pixels.
    """

    instances: NDArray[np.int16]
    depth: NDArray[np.float32]
    objects: tuple[VisibleObject, ...]


@dataclass(frozen=True, eq=False)
class Observation:
    """The agent's view. Every field but the frame is ground truth, and None unless granted.

    Attributes:
        frame: RGB, (size, size, 3). It is empty for an agent that needs only the percept.
        masks: (size, size), the `CLASS_INDEX` of the object at each pixel, or 0 for none.
            `POINTED` is added on the one instance of each class that the pointer would click.
        percept: Instance masks, depth and states, at a size of their own.
    """

    frame: Frames
    masks: NDArray[np.uint8] | None = None
    percept: Percept | None = None

    @cached_property
    def view_id(self) -> int:
        """A checksum of all that is seen, by which an agent knows a view again."""
        checksum = zlib.crc32(self.frame.tobytes())
        if self.masks is not None:
            checksum = zlib.crc32(self.masks.tobytes(), checksum)
        if self.percept is not None:
            instances, depth, objects = self.percept
            for part in (instances.tobytes(), depth.tobytes(), repr(objects).encode()):
                checksum = zlib.crc32(part, checksum)
        return checksum

    def is_like(self, other: "Observation") -> bool:
        """Return whether two frames differ only as flicker does: a few colours stray a little."""
        rows, columns = (self.frame != other.frame).any(2).nonzero()
        size = len(self.frame)
        if len(rows) > _MOST_SPRAYED * size**2:
            return False
        reach = 2 * spray_reach(size)
        down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1, 1)
        near = (rows + down).clip(0, size - 1), (columns + across).clip(0, size - 1)
        return all(
            (one.frame[near] == two.frame[rows, columns]).all(2).any(0).all()
            for one, two in ((self, other), (other, self))
        )

    def shows(self, object_class: str) -> bool:
        """Return whether an object of this class is in view for the pointer to click."""
        assert self.masks is not None, "only an agent that is granted masks can tell"
        return bool(np.any(self.masks == CLASS_INDEX[object_class] + POINTED))
