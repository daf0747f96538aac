"""A pinhole camera with AI2-THOR's 90° view."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.sim.twin.body import Parts
from elba_pl.sim.twin.box import Triple
from elba_pl.storage.compiling import compiled
from elba_pl.teach.pose import GRID, Pose

Floats = NDArray[np.float32]

EYE_HEIGHT = 0.675  # above the agent's position
NEAR = 0.01  # metres; nothing closer is seen


@lru_cache
def axes_of(yaw: float, pitch: float) -> Floats:
    """Return the rows right, up and forward. Cameras share them."""
    sy, cy = math.sin(math.radians(yaw)), math.cos(math.radians(yaw))
    sp, cp = math.sin(math.radians(pitch)), math.cos(math.radians(pitch))
    return np.array(((cy, 0, -sy), (sy * sp, cp, cy * sp), (sy * cp, -sp, cy * cp)), np.float32)


class Camera(NamedTuple):
    origin: Floats  # (3,)
    axes: Floats  # rows: right, up, forward

    @classmethod
    def at(cls, origin: Triple, yaw: float, pitch: float) -> "Camera":
        return cls(np.array(origin, np.float32), axes_of(yaw, pitch))

    @classmethod
    def of(cls, pose: Pose, body_height: float) -> "Camera":
        x, z = pose.xz
        return cls.at((x, body_height + EYE_HEIGHT, z), pose.yaw, pose.horizon)

    def crossing(self, point: tuple[float, float], height: float) -> NDArray[np.float64] | None:
        """Where the ray through a screen point reaches a height, if it does."""
        origin, ray = self.origin.astype(float), self.ray(*point).astype(float)
        rise = height - origin[1]
        return origin + ray * rise / ray[1] if rise * ray[1] > 0 else None

    def ray(self, x: float, y: float) -> Floats:
        """The direction through a screen point, scaled to a depth of 1."""
        return np.array((2 * x - 1, 1 - 2 * y, 1), np.float32) @ self.axes

    def project(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """(n, 3) → (n, 2) screen points, which are NaN for what is behind the camera."""
        across, up, ahead = ((points - self.origin) @ self.axes.T).T
        ahead = np.where(ahead > NEAR, ahead, np.nan)
        return np.stack([1 + across / ahead, 1 - up / ahead], 1) / 2

    def screen_bounds(
        self, points: NDArray[np.float64], margin: float
    ) -> list[tuple[float, float]]:
        """The spans of x and y that a hull may cover, inside a margin; nothing if it is outside."""
        seen = [p for p in ((points - self.origin) @ self.axes.T).tolist() if p[2] > NEAR]
        xs = [(1 + across / ahead) / 2 for across, _, ahead in seen]
        ys = [(1 - up / ahead) / 2 for _, up, ahead in seen]
        if len(seen) < len(points):  # it reaches behind the camera
            xs = ys = [0, 1]
        spans = [(max(min(ends), margin), min(max(ends), 1 - margin)) for ends in (xs, ys)]
        return spans if seen and all(low < high for low, high in spans) else []


_SLACK = 1e-3  # metres; far more than the ray caster's rounding


@compiled()
def may_show(
    parts: Parts, poses: NDArray[np.int64], body_height: float, reach: float, spread: float
) -> NDArray[np.bool_]:
    """Return for each pose whether some solid's bounds are in view and in reach, hidden or not.

    Args:
        parts: An object's solids.
        poses: Rows that begin with a cell's x and z, the yaw and the horizon.
        body_height: Of the agent's position, from which reach is measured.
        reach: In metres.
        spread: The share of the view's width and height, around its middle, that counts.
    """
    found = np.zeros(len(poses), np.bool_)
    for row in range(len(poses)):
        for i in range(len(parts)):
            # The middle of the bounds, from the agent's position, and half of their size.
            x = (parts[i, 0] + parts[i, 3]) / 2 - poses[row, 0] * GRID
            y = (parts[i, 1] + parts[i, 4]) / 2 - body_height
            z = (parts[i, 2] + parts[i, 5]) / 2 - poses[row, 1] * GRID
            w = (parts[i, 3] - parts[i, 0]) / 2 + _SLACK
            h = (parts[i, 4] - parts[i, 1]) / 2 + _SLACK
            d = (parts[i, 5] - parts[i, 2]) / 2 + _SLACK
            a, b, c = max(abs(x) - w, 0.0), max(abs(y) - h, 0.0), max(abs(z) - d, 0.0)
            if a * a + b * b + c * c > reach * reach:
                continue
            yaw, pitch = poses[row, 2] * np.pi / 180, poses[row, 3] * np.pi / 180
            sy, cy, sp, cp = np.sin(yaw), np.cos(yaw), np.sin(pitch), np.cos(pitch)
            found[row] = True
            for side in range(4):
                sign = 1.0 - 2 * (side & 1)
                right, up = (sign, 0.0) if side < 2 else (0.0, sign)
                # (a, b, c) points into the view from this side of it.
                level = spread * cp + up * sp
                a, b, c = level * sy + right * cy, up * cp - spread * sp, level * cy - right * sy
                if a * x + b * (y - EYE_HEIGHT) + c * z + abs(a) * w + abs(b) * h + abs(c) * d < 0:
                    found[row] = False
            if found[row]:
                break
    return found
