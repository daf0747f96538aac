"""A pinhole camera with AI2-THOR's 90° view."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.sim.twin.box import Triple
from elba_pl.teach.pose import Pose, camera_axes

Floats = NDArray[np.float32]

EYE_HEIGHT = 0.675  # above the agent's position
NEAR = 0.01  # metres; nothing closer is seen


class Camera(NamedTuple):
    origin: Floats  # (3,)
    axes: Floats  # rows: right, up, forward

    @classmethod
    def at(cls, origin: Triple, yaw: float, pitch: float) -> "Camera":
        return cls(np.array(origin, np.float32), camera_axes(yaw, pitch))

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
