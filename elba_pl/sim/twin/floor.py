"""A room's ground plan, which no game records: counters' outlines, walls, and the free cells."""

import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from elba_pl.sim.twin.body import Array, Body
from elba_pl.sim.twin.box import SIDES, Box, Side, Triple, X, Z, carved
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import GRID, Cell, steps_from


class Piece(NamedTuple):
    """Where a cut piece lies, in the frame of its source."""

    centre: Triple
    size: Triple
    angles: Triple


class Grid(NamedTuple):
    """An area on which Unity places things, in the frame of its receptacle."""

    area: Box  # flat
    lines: tuple[int, int]  # along x and z, both edges included


class RoomFacts(Struct):
    """All of it is optional: a general rule stands in for whatever no game showed."""

    games: int = 0
    walked: frozenset[Cell] = frozenset()
    blocked: frozenset[Cell] = frozenset()
    burner_of_knob: dict[str, str] = {}
    piece_counts: dict[str, int] = {}  # by the source's type
    pieces: dict[str, Piece] = {}  # by type and number, as in `Tomato_3`
    open_boxes: dict[str, Box] = {}  # by id
    spots: dict[str, list[Triple]] = {}  # where things stood, by lasting name, in its own frame
    grids: dict[str, list[Grid]] = {}  # what those spots lie on, by id
    slots: dict[str, float] = {}  # how far from a toaster's middle its slice stands, by id


_WIDEST_ISLAND = 1.35
_SHALLOWEST, _DEEPEST = 0.55, 0.85  # of a run of counter
_BAR = 1.0
_MANY = 60  # places, which then show all of it
_LONGEST_GAP = 1.0  # between two signs of one run


def outline(
    box: Box, units: Sequence[Box], areas: Sequence[Box], stood: Sequence[Box], walked: Array
) -> list[Box]:
    """Runs of counter along the box's sides, and wherever else there is a sign of it.

    The signs are the units under it, the areas of its grids, and the places at which things have
    stood on it. `walked` is (n, 2): places at which there is floor.
    """
    is_plain = min(box.size[::2]) < (_SHALLOWEST + 0.15 if len(stood) >= _MANY else _WIDEST_ISLAND)
    if is_plain and not _is_walked(box, walked):
        return [box]
    units = [unit for unit in units if box.ground_distance(*unit.centre[::2]) == 0]
    pieces: list[Box] = []
    runs = [run for side in SIDES for run in _runs(box, side, units, stood)]
    for part in (*runs, *areas, *(unit.grown(0.02) for unit in units)):
        if box.shares_ground(part) and not _is_walked(part, walked):
            pieces += carved(_above(part, box), pieces)
    for place in stood:  # in a cut corner, or on a bar
        if not any(piece.ground_distance(*place.centre[::2]) == 0 for piece in pieces):
            pieces += carved(_above(place.grown(0.05), box), pieces)
    return pieces


def _above(part: Box, box: Box) -> Box:
    """The part of the box that has the other's footprint."""
    for axis in (X, Z):
        low, high = max(box.low[axis], part.low[axis]), min(box.high[axis], part.high[axis])
        box = box.spanning(axis, low, high)
    return box


def _runs(box: Box, side: Side, units: Sequence[Box], stood: Sequence[Box]) -> Iterator[Box]:
    axis, sign = side
    along = X + Z - axis

    def depth(thing: Box) -> float:
        return sign * (box.side(axis, sign) - thing.side(axis, -sign))

    signs = sorted((s for s in (*units, *stood) if depth(s) < _DEEPEST), key=lambda s: s.low[along])
    fronts = [d for d in map(depth, units) if _SHALLOWEST - 0.15 < d < _BAR]
    strip = box.wall(axis, sign, statistics.median_high(fronts or [_SHALLOWEST]) + 0.02)
    spans: list[list[float]] = []
    for thing in signs:
        if spans and thing.low[along] - spans[-1][1] < _LONGEST_GAP:
            spans[-1][1] = max(spans[-1][1], thing.high[along])
        else:
            spans.append([thing.low[along], thing.high[along]])
    for start, end in spans:
        low, high = box.low[along], box.high[along]
        if end - start < _DEEPEST:  # only the end of a run along the next side
            continue
        start, end = (
            low if start - low < _DEEPEST else start,
            high if high - end < _DEEPEST else end,
        )
        yield strip.spanning(along, start, end)


def _is_walked(box: Box, walked: Array) -> bool:
    return bool(((walked > box.low[::2]) & (walked < box.high[::2])).all(1).any())


_HUNG = frozenset(
    "Blinds Curtains HandTowelHolder LightSwitch Mirror Painting Poster ToiletPaperHanger "
    "TowelHolder Window".split()
)
_BACKED = frozenset("Desk Dresser Fridge ShelvingUnit Television Toilet TVStand".split())
_THICKNESS = 0.1
_PASSAGE = 0.2  # left free beside a step


def _interior(floor: Box, fixtures: Sequence[SceneObject], walked: Array) -> Box:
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


def _inner_walls(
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


BODY_RADIUS = 0.2
# Nobody walks everywhere, but the more games there are, the less floor they all miss.
_FRINGE, _UNSEEN = 2, 25  # steps from a walked cell: the first, and the second over the games


def cells_within(box: Box, margin: float = 0) -> NDArray[np.int64]:
    """(n, 2): the cells at least `margin` inside a footprint."""
    spans = (
        np.arange(np.ceil((box.low[a] + margin) / GRID), (box.high[a] - margin) // GRID + 1)
        for a in (X, Z)
    )
    return np.stack(np.meshgrid(*spans, indexing="ij"), -1).reshape(-1, 2).astype(np.int64)


def clearance(cells: NDArray[np.int64], obstacles: Sequence[Body]) -> Array:
    """Metres from each cell to the nearest footprint of these upright bodies."""
    if not obstacles:
        return np.full(len(cells), np.inf)
    boxes = np.array([body.box for body in obstacles])[:, :, None, ::2]
    origins = np.array([body.origin for body in obstacles])[:, None, ::2]
    own = (cells * GRID - origins) @ np.array([body.turn for body in obstacles])[:, ::2, ::2]
    outside = np.maximum(np.maximum(boxes[:, 0] - own, own - boxes[:, 1]), 0)
    gaps: Array = np.sqrt((outside**2).sum(2).min(0))
    return gaps


def floor_map(
    floor: Box,
    fixtures: Sequence[SceneObject],
    obstacles: Sequence[Body],
    facts: RoomFacts,
    start: Cell,
) -> frozenset[Cell]:
    """Cells that someone walked on, and those that they lead to, clear of furniture and walls."""
    walked = facts.walked | {start}
    steps = np.array(sorted(walked)) * GRID
    room = _interior(floor, fixtures, steps)
    blocked = np.array(sorted(facts.blocked - walked), np.int64).reshape(-1, 2)
    stops = blocked[clearance(blocked, obstacles) > BODY_RADIUS + 0.1].astype(float) * GRID
    walls = [Body.fixed(wall) for wall in _inner_walls(room, fixtures, stops, steps)]
    cells = cells_within(room, BODY_RADIUS)
    is_clear = clearance(cells, [*obstacles, *walls]) >= BODY_RADIUS
    clear = frozenset((x, z) for x, z in cells[is_clear].tolist()) - facts.blocked
    limit = _FRINGE + _UNSEEN / facts.games if facts.games else np.inf
    return frozenset(cell for cell, n in steps_from(sorted(walked), clear).items() if n <= limit)
