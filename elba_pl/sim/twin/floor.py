"""What recorded games reveal about a room, and the cells on which the agent can stand."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from elba_pl.sim.twin.body import Array, Body
from elba_pl.sim.twin.box import Box, Triple, X, Z
from elba_pl.sim.twin.walls import inner_walls, interior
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
    room = interior(floor, fixtures, steps)
    blocked = np.array(sorted(facts.blocked - walked), np.int64).reshape(-1, 2)
    stops = blocked[clearance(blocked, obstacles) > BODY_RADIUS + 0.1].astype(float) * GRID
    walls = [Body.fixed(wall) for wall in inner_walls(room, fixtures, stops, steps)]
    cells = cells_within(room, BODY_RADIUS)
    is_clear = clearance(cells, [*obstacles, *walls]) >= BODY_RADIUS
    clear = frozenset((x, z) for x, z in cells[is_clear].tolist()) - facts.blocked
    limit = _FRINGE + _UNSEEN / facts.games if facts.games else np.inf
    return frozenset(cell for cell, n in steps_from(sorted(walked), clear).items() if n <= limit)
