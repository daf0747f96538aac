"""The compiled ray caster: a pinhole camera with a 90° view, over coloured boxes."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from elba_pl.sim.twin.appearance import OWNER, Parts
from elba_pl.sim.twin.box import Triple

Floats = NDArray[np.float32]

_NEAR = 0.01
_WALL = (222.0, 216.0, 200.0)
_STAIN = (95.0, 70.0, 30.0)
_FACE_LIGHT = (0.86, 1.0, 0.74)  # by the axis of the face's normal


class Camera(NamedTuple):
    origin: Floats  # (3,)
    axes: Floats  # rows: right, up, forward

    @classmethod
    def at(cls, origin: Triple, yaw: float, pitch: float) -> "Camera":
        sy, cy = math.sin(math.radians(yaw)), math.cos(math.radians(yaw))
        sp, cp = math.sin(math.radians(pitch)), math.cos(math.radians(pitch))
        axes = ((cy, 0, -sy), (sy * sp, cp, cy * sp), (sy * cp, -sp, cy * cp))
        return cls(np.array(origin, np.float32), np.array(axes, np.float32))

    def ray(self, x: float, y: float) -> Floats:
        """The direction through a screen point, scaled to a depth of 1."""
        return np.array((2 * x - 1, 1 - 2 * y, 1), np.float32) @ self.axes


class Image(NamedTuple):
    frame: NDArray[np.uint8]
    mask: NDArray[np.int32]
    depth: Floats


def cast(
    parts: Parts, walls: Floats, camera: Camera, size: int, rows: range, columns: range
) -> Image:
    """Render a window of a `size`-wide image. `walls` is the room's low and high corner."""
    window = (rows.start, rows.stop, columns.start, columns.stop)
    return Image(*_cast(parts, walls, camera.origin, camera.axes, size, window))


@njit(cache=True, error_model="numpy")
def _screen_bounds(part: Floats, origin: Floats, axes: Floats, size: int) -> tuple[int, ...]:
    """Rows and columns that a box can cover; empty if it is out of view."""
    left = top = np.inf
    right = bottom = -np.inf
    behind = past_left = past_right = past_top = past_bottom = 0
    for corner in range(8):
        x = part[3 * (corner & 1)] - origin[0]
        y = part[1 + 3 * (corner >> 1 & 1)] - origin[1]
        z = part[2 + 3 * (corner >> 2)] - origin[2]
        across = x * axes[0, 0] + y * axes[0, 1] + z * axes[0, 2]
        up = x * axes[1, 0] + y * axes[1, 1] + z * axes[1, 2]
        ahead = x * axes[2, 0] + y * axes[2, 1] + z * axes[2, 2]
        past_left += across < -ahead
        past_right += across > ahead
        past_top += up > ahead
        past_bottom += up < -ahead
        if ahead < _NEAR:
            behind += 1
            continue
        column, row = (1 + across / ahead) * size / 2, (1 - up / ahead) * size / 2
        left, right = min(left, column), max(right, column)
        top, bottom = min(top, row), max(bottom, row)
    if max(behind, past_left, past_right, past_top, past_bottom) == 8:
        return 0, 0, 0, 0
    if behind:
        return 0, size, 0, size
    return (
        int(max(top, 0)),
        int(min(bottom, size)) + 1,
        int(max(left, 0)),
        int(min(right, size)) + 1,
    )


@njit(cache=True, error_model="numpy")
def _cast(
    parts: Parts, walls: Floats, origin: Floats, axes: Floats, size: int, window: tuple[int, ...]
) -> tuple[NDArray[np.uint8], NDArray[np.int32], Floats]:
    row0, row1, column0, column1 = window
    shape = (row1 - row0, column1 - column0)
    inverse = np.empty((3, *shape), np.float32)
    for axis in range(3):
        for r in range(shape[0]):
            base = axes[2, axis] + (1 - (2 * (r + row0) + 1) / size) * axes[1, axis]
            for c in range(shape[1]):
                ray = base + ((2 * (c + column0) + 1) / size - 1) * axes[0, axis]
                inverse[axis, r, c] = 1 / (ray if abs(ray) > 1e-9 else 1e-9)

    depth = np.full(shape, np.inf, np.float32)
    nearest = np.full(shape, -1, np.int32)
    for index in range(len(parts)):
        part = parts[index]
        top, bottom, left, right = _screen_bounds(part, origin, axes, size)
        x0, y0, z0 = part[0] - origin[0], part[1] - origin[1], part[2] - origin[2]
        x1, y1, z1 = part[3] - origin[0], part[4] - origin[1], part[5] - origin[2]
        for r in range(max(top, row0) - row0, min(bottom, row1) - row0):
            for c in range(max(left, column0) - column0, min(right, column1) - column0):
                ix, iy, iz = inverse[0, r, c], inverse[1, r, c], inverse[2, r, c]
                entry = max(min(x0 * ix, x1 * ix), min(y0 * iy, y1 * iy), min(z0 * iz, z1 * iz))
                leave = min(max(x0 * ix, x1 * ix), max(y0 * iy, y1 * iy), max(z0 * iz, z1 * iz))
                if _NEAR < entry <= leave and entry < depth[r, c]:
                    depth[r, c], nearest[r, c] = entry, index

    frame = np.empty((*shape, 3), np.uint8)
    mask = np.full(shape, -1, np.int32)
    for r in range(shape[0]):
        for c in range(shape[1]):
            index = nearest[r, c]
            face, distance, blotch = 0, np.inf if index < 0 else -np.inf, 0
            for axis in range(3):
                slope = inverse[axis, r, c]
                if index < 0:  # walls are a backdrop: they hide nothing
                    reach = (walls[axis + 3 * (slope > 0)] - origin[axis]) * slope
                    if reach < distance:
                        face, distance = axis, reach
                else:
                    reach = (parts[index, axis + 3 * (slope < 0)] - origin[axis]) * slope
                    if reach > distance:
                        face, distance = axis, reach
                    blotch += int(
                        (origin[axis] + depth[r, c] / slope - parts[index, axis]) * 31 + 0.3
                    )
            depth[r, c] = distance
            light = _FACE_LIGHT[face] / (1 + 0.07 * abs(distance))
            for channel in range(3):
                if index < 0:
                    colour = _WALL[channel]
                elif parts[index, 9] > 0 and blotch % 2:
                    colour = _STAIN[channel]
                else:
                    colour = parts[index, 6 + channel]
                frame[r, c, channel] = colour * light
            if index >= 0:
                mask[r, c] = parts[index, OWNER]
    return frame, mask, depth
