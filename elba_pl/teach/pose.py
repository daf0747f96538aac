"""The Driver's place on TEACh's grid."""

import math
from collections import deque
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.teach.actions import POSE_DELTAS

GRID = 0.25  # metres a step
HORIZONS = (-30, 0, 30, 60)  # degrees, positive downwards
HEADINGS = {0: (0, 1), 90: (1, 0), 180: (0, -1), 270: (-1, 0)}  # yaw → (x, z)

Cell = tuple[int, int]


class Pose(NamedTuple):
    cell: Cell  # (x, z) in grid steps
    yaw: int
    horizon: int

    @classmethod
    def snapped(cls, x: float, z: float, yaw: float, horizon: float) -> "Pose":
        """Round off the float noise of a recorded pose."""
        cell = (round(x / GRID), round(z / GRID))
        return cls(cell, round(yaw / 90) * 90 % 360, round(horizon / 30) * 30)

    @property
    def xz(self) -> tuple[float, float]:
        return self.cell[0] * GRID, self.cell[1] * GRID

    def after(self, motion: str) -> "Pose":
        """Where a motion leads if nothing blocks it."""
        dx, dz, yaw, down = _effect(motion, self.yaw)
        x, z = self.cell
        return Pose((x + dx, z + dz), yaw, self.horizon + down)


@cache
def _effect(motion: str, yaw: int) -> tuple[int, int, int, int]:
    """A motion's steps along x and z, the yaw after it, and how far it looks down."""
    forward, left, _, _, down, turn = POSE_DELTAS[motion]
    dx, dz = HEADINGS[yaw]
    steps = round((forward * dx - left * dz) / GRID), round((forward * dz + left * dx) / GRID)
    return *steps, int(yaw - turn) % 360, int(down)


@lru_cache
def camera_axes(yaw: float, pitch: float) -> NDArray[np.float32]:
    """Return the rows right, up and forward. All who ask share them."""
    sy, cy = math.sin(math.radians(yaw)), math.cos(math.radians(yaw))
    sp, cp = math.sin(math.radians(pitch)), math.cos(math.radians(pitch))
    return np.array(((cy, 0, -sy), (sy * sp, cp, cy * sp), (sy * cp, -sp, cy * cp)), np.float32)


def steps_from(sources: Iterable[Cell], walkable: frozenset[Cell]) -> dict[Cell, int]:
    """How many steps each reachable cell is from the nearest source."""
    steps = dict.fromkeys(sources, 0)
    queue = deque(steps)
    while queue:
        x, z = cell = queue.popleft()
        for dx, dz in HEADINGS.values():
            if (near := (x + dx, z + dz)) in walkable and near not in steps:
                steps[near] = steps[cell] + 1
                queue.append(near)
    return steps
