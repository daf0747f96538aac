"""Compiled breadth-first searches over the floor: from a pose, and back from several."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from elba_pl.storage.compiling import compiled
from elba_pl.teach.actions import Action
from elba_pl.teach.pose import HORIZONS, Cell, Pose

Integers = NDArray[np.int64]
Station = tuple[Cell, int]  # a cell and a yaw

# It never strafes or backs up, so that a learner sees where it is going.
MOTIONS = (Action.FORWARD, Action.TURN_LEFT, Action.TURN_RIGHT, Action.LOOK_DOWN, Action.LOOK_UP)
# By quarter turns and motion: the steps along x and z, the new yaw, and the change of horizon.
_EFFECTS = np.array(
    [
        [(*after.cell, *after[1:]) for after in map(Pose((0, 0), yaw, 0).after, MOTIONS)]
        for yaw in range(0, 360, 90)
    ]
)
_HIGHEST, _LOWEST, _TILTS = min(HORIZONS), max(HORIZONS), len(HORIZONS)


class Reachable:
    """The poses that `start` leads to, the nearest first, without the `barred` motions.

    Attributes:
        rows: For each pose its x, z, yaw and horizon, the row before it, and the motion from there.
    """

    def __init__(
        self, start: Pose, walkable: frozenset[Cell], barred: Iterable[tuple[Pose, Action]] = ()
    ) -> None:
        rows = [(*pose.cell, *pose[1:], MOTIONS.index(motion)) for pose, motion in barred]
        bars = np.array(rows, np.int64).reshape(-1, 5)
        self.rows: Integers = _search(_cells(walkable), bars, *start.cell, *start[1:])

    def pose(self, row: int) -> Pose:
        x, z, yaw, horizon, _, _ = self.rows[row].tolist()
        return Pose((x, z), yaw, horizon)

    def motions_to(self, row: int) -> dict[Pose, Action]:
        """Return the motion to make at each pose on the way, but the last."""
        motions = {}
        while row:
            row, motion = self.rows[row, 4:].tolist()
            motions[self.pose(row)] = MOTIONS[motion]
        return motions


class Field:
    """For each station on a floor, the motions to the nearest of some ends, and that end."""

    def __init__(self, ends: Iterable[Station], floor: frozenset[Cell]) -> None:
        self._ends, self._floor = list(ends), floor
        rows = np.array([(*cell, yaw) for cell, yaw in self._ends], np.int64).reshape(-1, 3)
        self._west, self._south, self._found = _spread(_cells(floor), rows)

    def at(self, station: Station) -> tuple[int, Station] | None:
        """Return None if no end can be reached from there."""
        (x, z), yaw = station
        if (x, z) not in self._floor:
            return None
        steps, end = self._found[x - self._west, z - self._south, yaw // 90].tolist()
        return None if end < 0 else (steps, self._ends[end])


@lru_cache(maxsize=64)
def _cells(walkable: frozenset[Cell]) -> Integers:
    return np.array([*walkable], np.int64).reshape(-1, 2)


@compiled()
def _grid(cells: Integers, x: int, z: int) -> tuple[int, int, NDArray[np.bool_]]:
    """The first x and z of a grid around these cells and one more, and where the cells are."""
    west, east, south, north = x - 1, x + 1, z - 1, z + 1  # with a border that is not free
    for i in range(len(cells)):
        west, east = min(west, cells[i, 0] - 1), max(east, cells[i, 0] + 1)
        south, north = min(south, cells[i, 1] - 1), max(north, cells[i, 1] + 1)
    is_free = np.zeros((east - west + 1, north - south + 1), np.bool_)
    for i in range(len(cells)):
        is_free[cells[i, 0] - west, cells[i, 1] - south] = True
    return west, south, is_free


@compiled()
def _search(cells: Integers, bars: Integers, x: int, z: int, yaw: int, horizon: int) -> Integers:
    west, south, is_free = _grid(cells, x, z)
    is_met = np.zeros((*is_free.shape, 4, _TILTS), np.bool_)
    if _HIGHEST <= horizon <= _LOWEST:
        is_met[x - west, z - south, yaw // 90, (horizon - _HIGHEST) // 30] = True
    rows = np.empty(((len(cells) + 1) * 4 * _TILTS + 1, 6), np.int64)
    rows[0, 0], rows[0, 1], rows[0, 2], rows[0, 3] = x, z, yaw, horizon
    row, count = 0, 1
    while row < count:
        for motion in range(_EFFECTS.shape[1]):
            dx, dz, yaw, down = _EFFECTS[rows[row, 2] // 90, motion]
            x, z, horizon = rows[row, 0] + dx, rows[row, 1] + dz, rows[row, 3] + down
            is_blocked = (dx != 0 or dz != 0) and not is_free[x - west, z - south]
            for bar in range(len(bars)):
                is_blocked |= bars[bar, 4] == motion and (bars[bar, :4] == rows[row, :4]).all()
            if is_blocked or not _HIGHEST <= horizon <= _LOWEST:
                continue
            place = x - west, z - south, yaw // 90, (horizon - _HIGHEST) // 30
            if not is_met[place]:
                is_met[place] = True
                for column, value in enumerate((x, z, yaw, horizon, row, motion)):
                    rows[count, column] = value
                count += 1
        row += 1
    return rows[:count]


@compiled()
def _spread(cells: Integers, ends: Integers) -> tuple[int, int, Integers]:
    west, south, is_free = _grid(cells, cells[0, 0], cells[0, 1])
    found = np.full((*is_free.shape, 4, 2), -1, np.int64)  # the motions, and the end's row
    queue = [(ends[i, 0] - west, ends[i, 1] - south, ends[i, 2] // 90) for i in range(len(ends))]
    for end, (x, z, turns) in enumerate(queue):
        found[x, z, turns, 0], found[x, z, turns, 1] = 0, end
    row = 0
    while row < len(queue):
        x, z, turns = queue[row]
        behind = x - _EFFECTS[turns, 0, 0], z - _EFFECTS[turns, 0, 1], turns
        for a, b, c in (behind, (x, z, (turns + 1) % 4), (x, z, (turns + 3) % 4)):
            if is_free[a, b] and found[a, b, c, 1] < 0:
                found[a, b, c, 0] = found[x, z, turns, 0] + 1
                found[a, b, c, 1] = found[x, z, turns, 1]
                queue.append((a, b, c))
        row += 1
    return west, south, found
