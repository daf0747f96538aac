"""A compiled breadth-first search over the floor: from a pose, or back from several."""

from collections.abc import Iterable
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from elba_pl.storage.compiling import compiled
from elba_pl.teach.actions import Action
from elba_pl.teach.pose import HEADINGS, HORIZONS, Cell, Pose

Integers = NDArray[np.int64]
Station = tuple[Cell, int]  # a cell and a yaw

# It never strafes or backs up, so that a learner sees where it is going.
MOTIONS = (Action.FORWARD, Action.TURN_LEFT, Action.TURN_RIGHT, Action.LOOK_DOWN, Action.LOOK_UP)
_RETRACING = (Action.BACKWARD, Action.TURN_RIGHT, Action.TURN_LEFT)  # the first three, undone
_HIGHEST, _LOWEST, _TILTS = min(HORIZONS), max(HORIZONS), len(HORIZONS)


class Reachable:
    """The poses that `start` leads to, the nearest first, without the `barred` motions.

    Attributes:
        rows: For each pose its x, z, yaw and horizon, the row before it, the motion from there,
            the number of motions from its start, and the row of that.
    """

    def __init__(
        self, start: Pose, walkable: frozenset[Cell], barred: Iterable[tuple[Pose, Action]] = ()
    ) -> None:
        rows = [(*pose.cell, *pose[1:], MOTIONS.index(motion)) for pose, motion in barred]
        bars = np.array(rows, np.int64).reshape(-1, 5)
        starts = np.array([(*start.cell, *start[1:])])
        self.rows: Integers = _search(_cells(walkable), starts, _effects(MOTIONS), bars)[0]

    def pose(self, row: int) -> Pose:
        x, z, yaw, horizon = self.rows[row, :4].tolist()
        return Pose((x, z), yaw, horizon)

    def motions_to(self, row: int) -> dict[Pose, Action]:
        """Return the motion to make at each pose on the way, but the last."""
        motions = {}
        while row:
            row, motion = self.rows[row, 4:6].tolist()
            motions[self.pose(row)] = MOTIONS[motion]
        return motions


class Field:
    """For each station on a floor, the motions to the nearest of some ends, and that end."""

    def __init__(self, ends: Iterable[Station], floor: frozenset[Cell]) -> None:
        self._ends, self._floor = list(ends), floor
        starts = np.array([(*cell, yaw, 0) for cell, yaw in self._ends], np.int64).reshape(-1, 4)
        found = _search(_cells(floor), starts, _effects(_RETRACING), np.empty((0, 5), np.int64))
        self._rows, self._row_at, self._west, self._south = found

    def at(self, station: Station) -> tuple[int, Station] | None:
        """Return None if no end can be reached from there."""
        (x, z), yaw = station
        place = x - self._west, z - self._south, yaw // 90, HORIZONS.index(0)
        if (x, z) not in self._floor or self._row_at[place] < 0:
            return None
        steps, end = self._rows[self._row_at[place], 6:].tolist()
        return steps, self._ends[end]


@lru_cache(maxsize=64)
def _cells(walkable: frozenset[Cell]) -> Integers:
    return np.array([*walkable], np.int64).reshape(-1, 2)


@cache
def _effects(motions: tuple[Action, ...]) -> Integers:
    """By quarter turns and motion: the steps along x and z, the new yaw, and the change of tilt."""
    afters = [map(Pose((0, 0), yaw, 0).after, motions) for yaw in HEADINGS]
    return np.array([[(*after.cell, *after[1:]) for after in each] for each in afters])


@compiled()
def _search(
    cells: Integers, starts: Integers, effects: Integers, bars: Integers
) -> tuple[Integers, NDArray[np.int32], int, int]:
    """Return the rows, a grid of each pose's row or -1, and that grid's first x and z."""
    west = east = south = north = 0
    for places in (cells, starts):
        for i in range(len(places)):  # with a border that is not free
            west, east = min(west, places[i, 0] - 1), max(east, places[i, 0] + 1)
            south, north = min(south, places[i, 1] - 1), max(north, places[i, 1] + 1)
    is_free = np.zeros((east - west + 1, north - south + 1), np.bool_)
    for i in range(len(cells)):
        is_free[cells[i, 0] - west, cells[i, 1] - south] = True
    row_at = np.full((*is_free.shape, 4, _TILTS), -1, np.int32)
    rows = np.empty(((len(cells) + 1) * 4 * _TILTS + 1, 8), np.int64)
    for row in range(len(starts)):
        x, z, yaw, horizon = starts[row]
        for column, value in enumerate((x, z, yaw, horizon, 0, 0, 0, row)):
            rows[row, column] = value
        if _HIGHEST <= horizon <= _LOWEST:
            row_at[x - west, z - south, yaw // 90, (horizon - _HIGHEST) // 30] = row
    row, count = 0, len(starts)
    while row < count:
        for motion in range(effects.shape[1]):
            dx, dz, yaw, down = effects[rows[row, 2] // 90, motion]
            x, z, horizon = rows[row, 0] + dx, rows[row, 1] + dz, rows[row, 3] + down
            is_blocked = (dx != 0 or dz != 0) and not is_free[x - west, z - south]
            for bar in range(len(bars)):
                is_blocked |= bars[bar, 4] == motion and (bars[bar, :4] == rows[row, :4]).all()
            if is_blocked or not _HIGHEST <= horizon <= _LOWEST:
                continue
            place = x - west, z - south, yaw // 90, (horizon - _HIGHEST) // 30
            if row_at[place] < 0:
                row_at[place] = count
                way = row, motion, rows[row, 6] + 1, rows[row, 7]
                for column, value in enumerate((x, z, yaw, horizon, *way)):
                    rows[count, column] = value
                count += 1
        row += 1
    return rows[:count], row_at, west, south
