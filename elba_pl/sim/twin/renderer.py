"""Turns the twin's objects into images, rebuilding only the parts of what changed."""

from collections.abc import Sequence

import numpy as np

from elba_pl.contracts.timeline import Frames
from elba_pl.sim.backend import NO_OBJECT, View
from elba_pl.sim.twin.appearance import PART_COLUMNS, Parts, parts_of
from elba_pl.sim.twin.box import Box
from elba_pl.sim.twin.raycast import Camera, Image, cast
from elba_pl.sim.twin.room import Room
from elba_pl.sim.twin.shapes import SHUT_AWAY
from elba_pl.teach.objects import SceneObject

_STUDIO = Camera.at((0, 0, 0), yaw=0, pitch=30)
_HAND = (0.5, 0.9)  # where on the screen the held object shows
_PORTRAIT = 24  # pixels


class Renderer:
    def __init__(self, objects: Sequence[SceneObject], room: Room) -> None:
        self._objects = objects
        self._room = room
        self._walls = np.array(room.interior, np.float32).ravel()
        self._parts: dict[int, Parts] = {}  # by id() of the object
        self._standing: Parts | None = None
        self._in_hand: dict[int, Image] = {}  # by frame size
        self._carried: list[SceneObject] = []

    def invalidate(self, *changed: SceneObject) -> None:
        for obj in changed:
            self._parts.pop(id(obj), None)
        self._standing = None
        self._in_hand.clear()

    def carry(self, objects: list[SceneObject]) -> None:
        """Show these in the hand, the held one first, instead of in the room."""
        self._carried = objects
        self.invalidate()

    def window(self, camera: Camera, size: int, rows: range, columns: range) -> Image:
        """The room without what is in the hand."""
        if self._standing is None:
            self._standing = self._stack(self._visible())
        return cast(self._standing, self._walls, camera, size, rows, columns)

    def view(self, camera: Camera, size: int) -> View:
        frame, mask, _ = self.window(camera, size, range(size), range(size))
        if self._carried:
            if size not in self._in_hand:
                self._in_hand[size] = self._close_up(self._carried, _HAND, 0.36, size)
            hand = self._in_hand[size]
            covered = hand.mask != NO_OBJECT
            frame[covered], mask[covered] = hand.frame[covered], hand.mask[covered]
        return View(frame, mask)

    def portrait(self, obj: SceneObject) -> Frames:
        image = self._close_up([obj], (0.5, 0.5), 0.9, _PORTRAIT)
        return image.frame[image.mask != NO_OBJECT]

    def _close_up(
        self, objects: list[SceneObject], point: tuple[float, float], extent: float, size: int
    ) -> Image:
        """Objects alone, scaled so that the first is `extent` long and a metre from the camera."""
        parts = self._stack(objects)
        box = Box.of(objects[0])
        scale = extent / max(*box.size, 1e-3)
        for corner in (slice(0, 3), slice(3, 6)):
            parts[:, corner] = (parts[:, corner] - box.centre) * scale + _STUDIO.ray(*point)
        return cast(parts, self._walls, _STUDIO, size, range(size), range(size))

    def _visible(self) -> list[SceneObject]:
        carried = set(map(id, self._carried))
        shut = {
            obj["objectId"]: obj
            for obj in self._objects
            if obj["objectType"] in SHUT_AWAY and not obj["isOpen"]
        }

        def is_shut_in(obj: SceneObject) -> bool:
            holders = (shut[p] for p in obj["parentReceptacles"] or () if p in shut)
            return any(Box.of(holder).contains(Box.of(obj).centre) for holder in holders)

        return [
            obj
            for obj in self._objects
            if not (
                obj["isSliced"] or id(obj) in carried or (obj["pickupable"] and is_shut_in(obj))
            )
        ]

    def _stack(self, objects: list[SceneObject]) -> Parts:
        if missing := {id(obj) for obj in objects} - self._parts.keys():
            for index, obj in enumerate(self._objects):
                if id(obj) in missing:
                    self._parts[id(obj)] = parts_of(obj, index, self._room)
        empty = np.empty((0, PART_COLUMNS), np.float32)
        return np.concatenate([empty, *(self._parts[id(obj)] for obj in objects)])
