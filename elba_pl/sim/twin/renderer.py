"""Turns the twin's objects into images, rebuilding only the parts of what changed."""

import copy
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.timeline import Frames
from elba_pl.sim.backend import NO_OBJECT, DepthView, View
from elba_pl.sim.twin.appearance import parts_of, structure_parts
from elba_pl.sim.twin.box import Box
from elba_pl.sim.twin.camera import Camera
from elba_pl.sim.twin.raycast import Trace, trace
from elba_pl.sim.twin.room import Room
from elba_pl.sim.twin.shading import shade
from elba_pl.sim.twin.solids import CENTRE, COLUMNS, HALF, TURN, Parts
from elba_pl.teach.lexicon import SHUT_AWAY
from elba_pl.teach.objects import SceneObject

_STUDIO = Camera.at((0, 0, 0), yaw=0, pitch=30)
_HAND = (0.5, 0.87)  # where on the screen the held object shows
_HAND_DEPTH = 0.4  # metres
_PORTRAIT = 24  # pixels
_PIXEL = np.dtype("V3")  # three channels as one item, which is quicker to copy


class Renderer:
    """It knows objects by their index in the list."""

    def __init__(
        self, objects: Sequence[SceneObject], room: Room, solids: dict[int, Parts] | None = None
    ) -> None:
        self._objects = objects
        self._room = room
        self.solids = solids or {}  # by owner
        self._standing: Parts | None = None
        self._in_hand: dict[int, tuple[NDArray[np.intp], View]] = {}  # by size: where, and what
        self._portraits: dict[int, Frames] = {}
        self._carried: list[int] = []

    def fork(self, objects: Sequence[SceneObject]) -> "Renderer":
        """A renderer for copies of the objects, which starts with the work done so far."""
        self.standing()
        twin = copy.copy(self)
        twin._objects, twin.solids, twin._in_hand = objects, dict(self.solids), {}
        twin._portraits = dict(self._portraits)
        return twin

    def invalidate(self, changed: Iterable[int]) -> None:
        for index in changed:
            self.solids.pop(index, None)
            self._portraits.pop(index, None)
        self._standing = None
        self._in_hand = {}

    def carry(self, indices: list[int]) -> None:
        """Show these in the hand, the held one first, instead of in the room."""
        self._carried = indices
        self.invalidate(())

    def standing(self) -> Parts:
        """The room without what is in the hand."""
        if self._standing is None:
            self._standing = self._stack([NO_OBJECT, *self._visible()])
        return self._standing

    def window(self, camera: Camera, size: int, rows: range, columns: range) -> Trace:
        return trace(self.standing(), camera, size, rows, columns)

    def view(self, camera: Camera, size: int) -> View:
        frame, mask = _picture(self.standing(), camera, size)
        if self._carried:
            pixels, cutout = self._hand(size)
            frame.view(_PIXEL).put(pixels, cutout.frame)
            mask.put(pixels, cutout.mask)
        return View(frame, mask)

    def depth_view(self, camera: Camera, size: int) -> DepthView:
        mask, depth, _, _ = self.window(camera, size, range(size), range(size))
        if self._carried:
            pixels, cutout = self._hand(size)
            mask.put(pixels, cutout.mask)
            depth.put(pixels, _HAND_DEPTH)
        return DepthView(mask, depth)

    def _hand(self, size: int) -> tuple[NDArray[np.intp], View]:
        """Return the pixels that the hand's load covers, and what it shows there."""
        if size not in self._in_hand:
            hand = self._close_up(self._carried, _HAND, 0.36, size)
            covered = hand.mask != NO_OBJECT
            cutout = View(hand.frame[covered].view(_PIXEL), hand.mask[covered])
            self._in_hand[size] = np.flatnonzero(covered), cutout
        return self._in_hand[size]

    def portrait(self, index: int) -> Frames:
        if index not in self._portraits:
            image = self._close_up([index], (0.5, 0.5), 0.9, _PORTRAIT)
            self._portraits[index] = image.frame[image.mask != NO_OBJECT]
        return self._portraits[index].copy()

    def _close_up(
        self, indices: list[int], point: tuple[float, float], extent: float, size: int
    ) -> View:
        """Objects alone, scaled so that the first is `extent` long and a metre from the camera."""
        parts = self._stack(indices)
        box = Box.of(self._objects[indices[0]])
        scale = extent / max(*box.size, 1e-3)
        for place in (slice(0, 3), slice(3, 6), slice(CENTRE, HALF)):
            parts[:, place] = (parts[:, place] - box.centre) * scale + _STUDIO.ray(*point)
        parts[:, HALF:TURN] *= scale
        return _picture(parts, _STUDIO, size)

    def _visible(self) -> list[int]:
        shut = {
            obj["objectId"]: obj
            for obj in self._objects
            if obj["objectType"] in SHUT_AWAY and not obj["isOpen"]
        }

        def is_shut_in(obj: SceneObject) -> bool:
            holders = shut.keys() & (obj["parentReceptacles"] or ())
            return bool(holders) and any(
                Box.of(shut[name]).contains(Box.of(obj).centre) for name in holders
            )

        return [
            index
            for index, obj in enumerate(self._objects)
            if not (
                obj["isSliced"] or index in self._carried or (obj["pickupable"] and is_shut_in(obj))
            )
        ]

    def _stack(self, indices: list[int]) -> Parts:
        for index in set(indices) - self.solids.keys():
            self.solids[index] = (
                structure_parts(self._room)
                if index == NO_OBJECT
                else parts_of(self._objects[index], index, self._room)
            )
        empty = np.empty((0, COLUMNS), np.float32)
        return np.concatenate([empty, *(self.solids[index] for index in indices)])


def _picture(parts: Parts, camera: Camera, size: int) -> View:
    traced = trace(parts, camera, size, range(size), range(size))
    return View(shade(parts, camera, traced), traced.mask)
