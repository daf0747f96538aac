"""Shortest paths on the floor, and where things lie from the agent."""

import math
from functools import lru_cache

from elba_pl.contracts.questions import Bearing
from elba_pl.sim.twin.box import Box, X, Z
from elba_pl.teach.pose import GRID, HEADINGS, Cell, Pose, steps_from

BEARINGS: dict[Bearing, int] = {"front": 0, "left": 270, "right": 90, "behind": 180}  # from the yaw
_AS_GOOD = 0.3  # metres further from an object than the nearest cell, and still there


def downhill(pose: Pose, steps: dict[Cell, int]) -> Bearing | None:
    """The way that shortens the path with the least turning; None at its end."""
    x, z = pose.cell
    for bearing, turn in BEARINGS.items():
        dx, dz = HEADINGS[(pose.yaw + turn) % 360]
        if steps.get((x + dx, z + dz), math.inf) < steps[pose.cell]:
            return bearing
    return None


def angle_to(box: Box, pose: Pose) -> float:
    """Degrees from straight ahead to an object's centre, from -180 on the left to 180."""
    x, z = pose.xz
    heading = math.degrees(math.atan2(box.centre[X] - x, box.centre[Z] - z))
    return math.remainder(heading - pose.yaw, 360)


def bearing_of(box: Box, pose: Pose) -> Bearing:
    """On which side an object's centre lies."""
    angle = angle_to(box, pose)
    return min(BEARINGS, key=lambda side: abs((angle - BEARINGS[side] + 180) % 360 - 180))


def way_to(box: Box, pose: Pose, walkable: frozenset[Cell]) -> Bearing:
    """The turn that starts the shortest path to an object, or, once there, that faces it."""
    island = next(
        cells for cells in (*_islands(walkable), frozenset({pose.cell})) if pose.cell in cells
    )
    return downhill(pose, _steps_to(box, island)) or bearing_of(box, pose)


@lru_cache(maxsize=256)
def _islands(walkable: frozenset[Cell]) -> list[frozenset[Cell]]:
    islands = []
    rest = set(walkable)
    while rest:
        islands.append(frozenset(steps_from([rest.pop()], walkable)))
        rest -= islands[-1]
    return islands


@lru_cache(maxsize=1024)
def _steps_to(box: Box, island: frozenset[Cell]) -> dict[Cell, int]:
    gaps = {(x, z): box.ground_distance(x * GRID, z * GRID) for x, z in island}
    limit = min(gaps.values()) + _AS_GOOD
    return steps_from([cell for cell, gap in gaps.items() if gap <= limit], island)
