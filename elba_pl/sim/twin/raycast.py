"""The compiled ray caster: which solid each pixel shows, and how far away."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from elba_pl.sim.twin.box import Triple
from elba_pl.sim.twin.camera import NEAR, Camera, Floats
from elba_pl.sim.twin.solids import (
    ALIGNED,
    FORM,
    HALF,
    OWNER,
    TURN,
    Form,
    Parts,
)

_FAR = 50.0
_BOX, _BALL, _DRUM, _TUBE, _DISC, _BOWL = map(int, Form)


class Trace(NamedTuple):
    """What each ray of a window meets first."""

    mask: NDArray[np.int32]  # the solid's owner
    depth: Floats
    nearest: NDArray[np.int32]  # the solid's row, or -1
    rays: Floats  # (3, rows, columns)


def trace(parts: Parts, camera: Camera, size: int, rows: range, columns: range) -> Trace:
    """Cast a window of a `size`-wide image."""
    window = (rows.start, rows.stop, columns.start, columns.stop)
    return Trace(*_trace(parts, camera.origin, camera.axes, size, window))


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
        if ahead < NEAR:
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


@njit(cache=True, error_model="numpy", inline="always")
def to_unit(parts: Parts, i: int, x: float, y: float, z: float) -> Triple:
    """A vector in the frame in which solid i's box spans -1 to 1."""
    return (
        (x * parts[i, TURN] + y * parts[i, TURN + 3] + z * parts[i, TURN + 6]) / parts[i, HALF],
        (x * parts[i, TURN + 1] + y * parts[i, TURN + 4] + z * parts[i, TURN + 7])
        / parts[i, HALF + 1],
        (x * parts[i, TURN + 2] + y * parts[i, TURN + 5] + z * parts[i, TURN + 8])
        / parts[i, HALF + 2],
    )


@njit(cache=True, error_model="numpy", inline="always")
def _between(start: float, step: float) -> tuple[float, float]:
    """When a coordinate is between -1 and 1."""
    first, second = (-1 - start) / step, (1 - start) / step
    return min(first, second), max(first, second)


@njit(cache=True, error_model="numpy", inline="always")
def _within(o: Triple, d: Triple) -> tuple[float, float]:
    """When a ray is within 1 of the origin."""
    a = d[0] * d[0] + d[1] * d[1] + d[2] * d[2]
    b = o[0] * d[0] + o[1] * d[1] + o[2] * d[2]
    square = b * b - a * (o[0] * o[0] + o[1] * o[1] + o[2] * o[2] - 1)
    if square < 0:
        return np.inf, -np.inf
    return (-b - math.sqrt(square)) / a, (-b + math.sqrt(square)) / a


@njit(cache=True, error_model="numpy")
def _meet(form: int, o: Triple, d: Triple) -> float:
    """How far along a ray it meets a form in the unit frame; infinite if it misses."""
    if form == _BOX:
        xs, ys, zs = _between(o[0], d[0]), _between(o[1], d[1]), _between(o[2], d[2])
        side, ends = (max(xs[0], zs[0]), min(xs[1], zs[1])), ys
    elif form == _BALL:
        side = ends = _within(o, d)
    elif form == _DISC:
        side, ends = _within((o[0], o[1], 0.0), (d[0], d[1], 0.0)), _between(o[2], d[2])
    elif form == _BOWL:
        side = _within((o[0], (o[1] - 1) / 2, o[2]), (d[0], d[1] / 2, d[2]))
        ends = _between(o[1], d[1])
    else:
        side, ends = _within((o[0], 0.0, o[2]), (d[0], 0.0, d[2])), _between(o[1], d[1])
    entry, leave = max(side[0], ends[0]), min(side[1], ends[1])
    if entry > leave:
        return np.inf
    if form in (_TUBE, _BOWL) and side[0] < ends[0]:  # in by the mouth, and on to the far wall
        return side[1] if side[1] <= ends[1] else np.inf
    return entry


@njit(cache=True, error_model="numpy")
def _trace(
    parts: Parts, origin: Floats, axes: Floats, size: int, window: tuple[int, ...]
) -> tuple[NDArray[np.int32], Floats, NDArray[np.int32], Floats]:
    row0, row1, column0, column1 = window
    shape = (row1 - row0, column1 - column0)
    rays = np.empty((3, *shape), np.float32)
    for axis in range(3):
        for r in range(shape[0]):
            base = axes[2, axis] + (1 - (2 * (r + row0) + 1) / size) * axes[1, axis]
            for c in range(shape[1]):
                ray = base + ((2 * (c + column0) + 1) / size - 1) * axes[0, axis]
                rays[axis, r, c] = ray if abs(ray) > 1e-9 else 1e-9
    inverse = np.float32(1) / rays

    depth = np.full(shape, _FAR, np.float32)
    nearest = np.full(shape, -1, np.int32)
    for i in range(len(parts)):
        part = parts[i]
        top, bottom, left, right = _screen_bounds(part, origin, axes, size)
        x0, y0, z0 = part[0] - origin[0], part[1] - origin[1], part[2] - origin[2]
        x1, y1, z1 = part[3] - origin[0], part[4] - origin[1], part[5] - origin[2]
        form = int(part[FORM])
        eye = to_unit(parts, i, -(x0 + x1) / 2.0, -(y0 + y1) / 2.0, -(z0 + z1) / 2.0)
        for r in range(max(top, row0) - row0, min(bottom, row1) - row0):
            for c in range(max(left, column0) - column0, min(right, column1) - column0):
                ix, iy, iz = inverse[0, r, c], inverse[1, r, c], inverse[2, r, c]
                entry = max(min(x0 * ix, x1 * ix), min(y0 * iy, y1 * iy), min(z0 * iz, z1 * iz))
                leave = min(max(x0 * ix, x1 * ix), max(y0 * iy, y1 * iy), max(z0 * iz, z1 * iz))
                if entry > leave or entry >= depth[r, c]:
                    continue
                if form != ALIGNED:
                    x, y, z = rays[0, r, c] * 1.0, rays[1, r, c] * 1.0, rays[2, r, c] * 1.0
                    entry = np.float32(_meet(form, eye, to_unit(parts, i, x, y, z)))
                if NEAR < entry < depth[r, c]:
                    depth[r, c], nearest[r, c] = entry, i

    mask = np.full(shape, -1, np.int32)
    for r in range(shape[0]):
        for c in range(shape[1]):
            if nearest[r, c] >= 0:
                mask[r, c] = parts[nearest[r, c], OWNER]
    return mask, depth, nearest, rays
