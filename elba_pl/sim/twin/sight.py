"""A quick test that rules out most of the poses from which an object cannot be clicked."""

import numpy as np
from numpy.typing import NDArray

from elba_pl.sim.twin.camera import EYE_HEIGHT
from elba_pl.sim.twin.solids import Parts
from elba_pl.storage.compiling import compiled
from elba_pl.teach.pose import GRID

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
