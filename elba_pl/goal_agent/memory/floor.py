"""The remembered floor: where the agent can walk, and where it has looked."""

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.observation import Percept
from elba_pl.goal_agent.memory.geometry import Floats
from elba_pl.storage.compiling import compiled
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.lexicon import SHUT_AWAY
from elba_pl.teach.objects import PICKUPABLE
from elba_pl.teach.pose import GRID, Cell, Pose

SIDE = 112  # cells; the start is in the middle, and no room is 14 m long
MIDDLE = SIDE // 2
WALKED, BLOCKED = 1, 2
FLOOR, FURNITURE = 1, 2  # bits

_WALL, _FIXTURE, _LOOSE, _DOOR, _HELD = range(5)  # what a pixel shows
_BODY_RADIUS, _STEP_OVER, _HEADROOM = 0.2, 0.12, 1.55  # metres
_CLOSE = 2.0  # metres within which a small object would have shown
_HIGHEST = 2.0  # metres; what is above tells nothing of the floor
_NEAREST, _FARTHEST = 0.16, 3.0  # metres; nearer is what the hand holds, and farther too coarse
_DOOR_CELLS = 4  # around the agent, in which a door may have blocked a step
# Metres from an obstacle, within which a cell is ruled out: by a door, and if bold or not.
_DOOR_ROOM, _BOLD_ROOM, _SAFE_ROOM = 0.15, 0.1, 0.19
_AMPLE_ROOM = 0.24  # metres, from which a step is not in doubt
# What entering a cell costs, in steps: one not yet walked, then more for each doubt about it.
_UNTRIED_COST, _UNSEEN_COST, _NARROW_COST, TIGHT_COST = 1.05, 1.5, 1.0, 12
_BESIDE_BLOCKED_COST = 2.5  # what stopped one step often stops the next


class FloorMap:
    """A grid of TEACh's cells. Every array is (SIDE, SIDE), and indexed by `index_of`.

    Attributes:
        seen: Whether `FLOOR` or `FURNITURE` was seen there.
        trodden: `WALKED` or `BLOCKED`, where a step has told.
        looks: A bit for each heading in which the cell was seen from close by.
        bounds: The least and the greatest index of any floor, along x and then z.
    """

    def __init__(self) -> None:
        self.seen = np.zeros((SIDE, SIDE), np.uint8)
        self.trodden = np.zeros((SIDE, SIDE), np.uint8)
        self.looks = np.zeros((SIDE, SIDE), np.uint8)
        self.bounds = np.full(4, MIDDLE, np.int64)
        # Squared metres to the nearest obstacle that stays, and to the nearest open door.
        self._gaps = np.full((2, SIDE, SIDE), 1.0, np.float32)

    def update(self, percept: Percept, points: Floats, pose: Pose) -> None:
        """Enter what a view shows."""
        roles = [_role(each.object_type, each.is_held, each.is_open) for each in percept.objects]
        grids = (self._gaps, self.seen, self.looks, self.bounds)
        view = (points, percept.instances, np.array([*roles, _WALL], np.int8))
        _enter(*grids, *view, *pose.xz, 1 << pose.yaw // 90)

    def tread(self, cell: Cell, is_free: bool) -> None:
        """Note that a step to a cell worked, or failed."""
        x, z = index_of(cell)
        if not (0 < x < SIDE - 1 and 0 < z < SIDE - 1):
            raise ElbaError(
                f"The agent has walked over {MIDDLE * GRID:.0f} m from its start, which no "
                "room allows. Check the episode's history."
            )
        self.trodden[x, z] = WALKED if is_free else BLOCKED
        low_x, high_x, low_z, high_z = self.bounds.tolist()
        self.bounds[:] = min(low_x, x), max(high_x, x), min(low_z, z), max(high_z, z)

    def forget_doors(self, near: Cell) -> None:
        """Forget the open doors, once one was shut. Those still open will be seen again."""
        self._gaps[1] = 1.0
        around = self.trodden[square_around(*index_of(near), _DOOR_CELLS)]
        around[around == BLOCKED] = 0

    def step_costs(self, is_bold: bool = False) -> Floats:
        """Return what a step into each cell costs: 1 if it is surely free, up to infinity.

        Args:
            is_bold: Also allow cells that look too tight, for when there is no other way.
        """
        costs: Floats = _costs(self._gaps, self.seen, self.trodden, self.bounds, is_bold)
        return costs


def index_of(cell: Cell) -> tuple[int, int]:
    """Return a cell's place in the map's arrays."""
    return cell[0] + MIDDLE, cell[1] + MIDDLE


def index_at(x: float, z: float) -> tuple[int, int]:
    """Return the place in the map's arrays of a point, in metres."""
    return index_of((round(x / GRID), round(z / GRID)))


def square_around(i: int, j: int, cells: int) -> tuple[slice, slice]:
    """Return the part of the map's arrays that is within so many cells of a place."""
    return slice(max(i - cells, 0), i + cells + 1), slice(max(j - cells, 0), j + cells + 1)


def _role(kind: str, is_held: bool, is_open: bool) -> int:
    if is_held:
        return _HELD
    if kind in PICKUPABLE:
        return _LOOSE
    return _DOOR if is_open and kind in SHUT_AWAY else _FIXTURE


@compiled()
def _enter(
    gaps: Floats,
    seen: NDArray[np.uint8],
    looks: NDArray[np.uint8],
    bounds: NDArray[np.int64],
    points: Floats,
    instances: NDArray[np.int16],
    roles: NDArray[np.int8],
    eye_x: float,
    eye_z: float,
    heading: int,
) -> None:
    for row in range(len(points)):
        for column in range(row & 1, len(points), 2):
            role, y = roles[instances[row, column]], points[row, column, 1]
            x, z = points[row, column, 0], points[row, column, 2]
            u, v = x / GRID + MIDDLE, z / GRID + MIDDLE
            square = (x - eye_x) ** 2 + (z - eye_z) ** 2
            if role == _HELD or y > _HIGHEST or not (2 < u < SIDE - 3 and 2 < v < SIDE - 3):
                continue
            if square < _NEAREST**2:
                continue
            i, j = int(u + 0.5), int(v + 0.5)
            if square < _CLOSE**2:
                looks[i, j] |= heading
            if y < _STEP_OVER:
                if not seen[i, j] & FLOOR:
                    seen[i, j] |= FLOOR
                    bounds[0], bounds[1] = min(bounds[0], i), max(bounds[1], i)
                    bounds[2], bounds[3] = min(bounds[2], j), max(bounds[3], j)
                continue
            if role != _WALL:
                seen[i, j] |= FURNITURE
            if role == _LOOSE or y > _HEADROOM or square > _FARTHEST**2:
                continue
            layer = 1 if role == _DOOR else 0
            for a in range(int(u), int(u) + 2):
                for b in range(int(v), int(v) + 2):
                    gap = ((a - u) ** 2 + (b - v) ** 2) * GRID**2
                    gaps[layer, a, b] = min(gaps[layer, a, b], gap)


@compiled()
def _costs(
    gaps: Floats,
    seen: NDArray[np.uint8],
    trodden: NDArray[np.uint8],
    bounds: NDArray[np.int64],
    is_bold: bool,
) -> Floats:
    costs = np.full((SIDE, SIDE), np.inf, np.float32)
    least_room = _BOLD_ROOM if is_bold else _SAFE_ROOM
    for i in range(max(1, bounds[0] - 1), min(SIDE - 1, bounds[1] + 2)):
        for j in range(max(1, bounds[2] - 1), min(SIDE - 1, bounds[3] + 2)):
            fixed, door = np.sqrt(gaps[0, i, j]), np.sqrt(gaps[1, i, j])
            if trodden[i, j] == BLOCKED or door < _DOOR_ROOM:
                continue
            if trodden[i, j] == WALKED:
                costs[i, j] = 1
                continue
            floors = failures = 0
            for a, b in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)):
                floors += seen[a, b] & FLOOR or trodden[a, b] == WALKED
                failures += trodden[a, b] == BLOCKED
            if not (seen[i, j] & FLOOR or floors) or fixed < least_room:
                continue
            cost = _UNTRIED_COST + _BESIDE_BLOCKED_COST * failures
            cost += 0 if seen[i, j] & FLOOR else _UNSEEN_COST
            cost += TIGHT_COST if fixed < _BODY_RADIUS else _NARROW_COST * (fixed < _AMPLE_ROOM)
            costs[i, j] = cost
    return costs
