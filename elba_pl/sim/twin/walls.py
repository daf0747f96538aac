"""Where walls must be. No game records them, but furniture and stopped Drivers give them away."""

from collections.abc import Iterator, Sequence

import numpy as np

from elba_pl.sim.twin.body import Array
from elba_pl.sim.twin.box import SIDES, Box, Side, X, Z
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import GRID

_HUNG = frozenset(
    "Blinds Curtains HandTowelHolder LightSwitch Mirror Painting Poster ToiletPaperHanger "
    "TowelHolder Window".split()
)
_BACKED = frozenset("Desk Dresser Fridge ShelvingUnit Television Toilet TVStand".split())
_THICKNESS = 0.1
_PASSAGE = 0.2  # left free beside a step


def interior(floor: Box, fixtures: Sequence[SceneObject], walked: Array) -> Box:
    """The floor's box runs on beneath the walls, in some rooms for metres."""
    things = [Box.of(obj) for obj in fixtures if obj["objectType"] != "Floor"]
    if not any(obj["objectType"] in _HUNG for obj in fixtures):
        return floor
    things += [Box.around((x, 0, z), (0.5, 0, 0.5)) for x, z in (walked.min(0), walked.max(0))]
    span = Box.enclosing(things)
    for axis in (X, Z):
        low, high = max(floor.low[axis], span.low[axis]), min(floor.high[axis], span.high[axis])
        floor = floor.spanning(axis, low, high)
    return floor


def inner_walls(
    room: Box, fixtures: Sequence[SceneObject], stops: Array, walked: Array
) -> Iterator[Box]:
    """Walls behind what hangs or stands against one, and at `stops` that no object caused."""
    for obj in fixtures:
        if (kind := obj["objectType"]) in _HUNG or kind in _BACKED:
            box = Box.of(obj)
            thin = X if box.size[X] < box.size[Z] else Z
            axis, sign = _back(box, [s for s in SIDES if s[0] == thin], walked)
            face = box.centre[axis] if kind in _HUNG else box.side(axis, sign)
            yield from _extended(room, box, (axis, sign), face, walked)
    for x, z in stops.tolist():
        stop = Box.around((x, 0, z), (0, 0, 0))
        for axis, sign in SIDES:
            came_from = np.array((x, z)) - sign * GRID * np.eye(3)[axis, ::2]
            if (np.abs(walked - came_from).sum(1) < 0.01).any():
                yield from _extended(room, stop, (axis, sign), stop.low[axis] + sign * 0.1, walked)


def _back(box: Box, sides: Sequence[Side], walked: Array) -> Side:
    """The side that is turned away from the nearest step."""
    offsets = walked - box.centre[::2]
    x, z = offsets[(offsets**2).sum(1).argmin()].tolist()
    return min(sides, key=lambda side: side[1] * (x if side[0] == X else z))


def _extended(room: Box, seed: Box, side: Side, face: float, walked: Array) -> Iterator[Box]:
    """A wall goes on both ways until it nears a place where someone walked."""
    axis, sign = side
    along = X + Z - axis
    beyond = sign * (walked[:, axis // 2] - face)
    crossings = walked[(beyond > -0.15) & (beyond < 0.3), along // 2]
    middle = seed.centre[along]
    start = crossings[crossings <= middle].max(initial=-np.inf) + _PASSAGE
    end = crossings[crossings >= middle].min(initial=np.inf) - _PASSAGE
    if start < middle < end:
        wall = room.spanning(axis, face, face + sign * _THICKNESS)
        yield wall.spanning(along, max(start, room.low[along]), min(end, room.high[along]))
