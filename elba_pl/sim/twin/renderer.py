"""Turns the twin's objects into images, rebuilding only the parts of what changed."""

import copy
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.timeline import Frames
from elba_pl.sim.backend import NO_OBJECT, DepthView, View
from elba_pl.sim.twin.body import (
    CENTRE,
    COLUMNS,
    EDGED,
    HALF,
    OWNER,
    PLAIN,
    STAINED,
    TURN,
    Body,
    Parts,
    Solid,
    parts_table,
)
from elba_pl.sim.twin.box import SIDES, Box, Triple, X, Y, Z, carved
from elba_pl.sim.twin.camera import Camera
from elba_pl.sim.twin.floor import BODY_RADIUS, cells_within, clearance
from elba_pl.sim.twin.raycast import Trace, picture, trace
from elba_pl.sim.twin.room import Room
from elba_pl.sim.twin.shapes import paint, room_colour, solids
from elba_pl.teach.lexicon import SHUT_AWAY
from elba_pl.teach.objects import SceneObject, is_lit, is_piece
from elba_pl.teach.pose import GRID, Cell

_HEIGHT = 2.8
_PLINTH = 0.06  # by which a base stands back from its counter's edge


def _structure(room: Room) -> Parts:
    """Walls and built-in furniture, which are no objects. Each takes the colour of some type."""
    inside = room.floor.spanning(Y, room.ground, room.ground + _HEIGHT)
    shell = inside.grown(0.1).spanning(Y, room.ground, inside.high[Y] + 0.1)
    walls = [shell.wall(*side, 0.1) for side in (*SIDES, (Y, 1))] + _inner_walls(room, inside)
    built = [
        *(Solid(box, paint="Wall") for box in walls),
        *(Solid(box, paint="Cabinet") for box in _bases(room)),
        *(Solid(box, paint="Fridge") for box in _stoves(room)),
    ]
    colour = partial(room_colour, room=room.name)
    return parts_table(built, Body.fixed(inside), colour, PLAIN, NO_OBJECT)


def _inner_walls(room: Room, inside: Box) -> list[Box]:
    """Wall stands where the agent cannot, unless an object could be the reason."""
    cells = cells_within(inside, BODY_RADIUS + GRID)
    things = [Body.fixed(Box.of(obj)) for obj in room.fixtures if obj["objectType"] != "Floor"]
    unexplained = cells[clearance(cells, things) > BODY_RADIUS + GRID / 2].tolist()
    solid = {(x, z) for x, z in unexplained} - room.walkable
    return [
        inside.spanning(X, (x0 - 0.5) * GRID, (x1 + 0.5) * GRID).spanning(
            Z, (z0 - 0.5) * GRID, (z1 + 0.5) * GRID
        )
        for (x0, z0), (x1, z1) in _rectangles(solid)
    ]


def _rectangles(cells: set[Cell]) -> list[tuple[Cell, Cell]]:
    """First and last cells of rectangles that cover `cells`, so that there is less to cast."""
    rest, found = set(cells), []
    while rest:
        x0, z0 = x1, z1 = min(rest)
        while (x0, z1 + 1) in rest:
            z1 += 1
        while all((x1 + 1, z) in rest for z in range(z0, z1 + 1)):
            x1 += 1
        rest -= {(x, z) for x in range(x0, x1 + 1) for z in range(z0, z1 + 1)}
        found.append(((x0, z0), (x1, z1)))
    return found


def _bases(room: Room) -> list[Box]:
    """What holds a counter up where no cabinet does."""
    others = [
        Box.of(obj).grown(0.02)
        for obj in room.fixtures
        if obj["objectType"] not in ("Floor", "CounterTop", "Window", "Chair", "Stool")
    ]
    others += [Box.of(obj).grown(0.1) for obj in room.items]
    bases = []
    for outline in room.outlines.values():
        for box in outline:
            base = box.grown(-_PLINTH).spanning(Y, box.low[Y], box.high[Y] - 0.04)
            if min(box.size) > 3 * _PLINTH:
                bases += carved(base, [b for b in others if b.low[Y] < base.high[Y] - 0.02])
    return [base for base in bases if min(base.size) > 0.1]


def _stoves(room: Room) -> list[Box]:
    burners = [Box.of(obj) for obj in room.of_type("StoveBurner")]
    if not burners:
        return []
    hob = Box.enclosing(burners).grown(0.03)
    stove = hob.spanning(Y, room.ground, hob.low[Y])
    units = [Box.of(obj) for obj in room.of_type("Cabinet", "Drawer")]
    is_built_in = any(u.low[Y] < stove.high[Y] and u.shares_ground(hob.grown(-0.1)) for u in units)
    return [stove.wall(Y, 1, 0.03) if is_built_in else stove]


_LIQUIDS: dict[str, Triple] = {"water": (40, 110, 255), "coffee": (60, 30, 10)}
_GLOW, _FLAME, _CHAR, _PALE = (255, 240, 60), (255, 70, 0), (60, 25, 5), (255, 255, 255)


def _parts_of(obj: SceneObject, index: int, room: Room) -> Parts:
    body = Body.of(obj)
    colour = partial(_colour, obj, room.name)
    finish = STAINED if obj["isDirty"] else PLAIN if obj["objectType"] == "CounterTop" else EDGED
    return parts_table(solids(obj, body, room), body, colour, finish, index)


def _colour(obj: SceneObject, room: str, name: str) -> Triple:
    kind, liquid = obj["objectType"], _LIQUIDS[obj.get("fillLiquid") or "water"]
    if name == "liquid":
        return liquid
    if name == "lamp" and obj["isToggled"]:
        return _GLOW
    colour = room_colour(kind, room) if name == "main" else paint(name)
    tints = (
        (is_piece(kind), _PALE, 0.3),
        (obj["isOpen"] and kind not in SHUT_AWAY, _PALE, 0.4),  # the others change shape
        (obj["isCooked"], _CHAR, 0.55),
        (obj["isFilledWithLiquid"], liquid, 0.3),
        (obj["isToggled"], _GLOW, 0.7 if kind == "StoveKnob" else 0.35),
        (is_lit(obj), _FLAME, 0.8),
    )
    for applies, tint, share in tints:
        if applies:
            r, g, b = (c + (t - c) * share for c, t in zip(colour, tint, strict=True))
            colour = r, g, b
    return colour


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
        frame, mask = picture(self.standing(), camera, size)
        if self._carried:
            pixels, cutout = self._hand(size)
            frame.view(_PIXEL).put(pixels, cutout.frame)
            mask.put(pixels, cutout.mask)
        return View(frame, mask)

    def depth_view(self, camera: Camera, size: int, glass: Sequence[int] = ()) -> DepthView:
        """The objects in `glass` have a mask, and the depth of what is behind them."""
        mask, depth, _, _ = self.window(camera, size, range(size), range(size))
        if glass and (is_glass := np.isin(mask, glass, kind="table")).any():
            rows, columns = (range(at.min(), at.max() + 1) for at in np.nonzero(is_glass))
            opaque = self.standing()[~np.isin(self.standing()[:, OWNER], glass)]
            behind = trace(opaque, camera, size, rows, columns).depth
            depth[rows.start : rows.stop, columns.start : columns.stop] = behind
        if self._carried:
            pixels, cutout = self._hand(size)
            mask.put(pixels, cutout.mask)
            depth.put(pixels[~np.isin(cutout.mask, glass)] if glass else pixels, _HAND_DEPTH)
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
        return picture(parts, _STUDIO, size)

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
                _structure(self._room)
                if index == NO_OBJECT
                else _parts_of(self._objects[index], index, self._room)
            )
        empty = np.empty((0, COLUMNS), np.float32)
        return np.concatenate([empty, *(self.solids[index] for index in indices)])
