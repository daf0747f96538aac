"""The compiled ray caster: which solid each pixel shows, and how far away."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.sim.twin.body import (
    ALIGNED,
    FORM,
    HALF,
    OWNER,
    TURN,
    Form,
    Parts,
)
from elba_pl.sim.twin.box import Triple
from elba_pl.sim.twin.camera import NEAR, Camera, Floats
from elba_pl.storage.compiling import compiled

_FAR, _NEAR, _MISS = 50.0, np.float32(NEAR), np.float32(np.inf)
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


@compiled()
def _is_out_of_view(low: Triple, high: Triple, axes: Floats) -> bool:
    """Whether a box, given from the eye, lies wholly beyond one side of the view."""
    for side in range(4):
        sign, reach = 1.0 - 2 * (side & 1), 0.0
        for axis in range(3):
            inwards = axes[2, axis] + sign * axes[side >> 1, axis]
            reach += max(low[axis] * inwards, high[axis] * inwards)
        if reach < 0:
            return True
    return False


@compiled()
def _screen_bounds(low: Triple, high: Triple, axes: Floats, size: int) -> tuple[int, ...]:
    """Rows and columns that a box, given from the eye, can cover."""
    left = top = np.inf
    right = bottom = -np.inf
    for corner in range(8):
        x = high[0] if corner & 1 else low[0]
        y = high[1] if corner & 2 else low[1]
        z = high[2] if corner & 4 else low[2]
        across = x * axes[0, 0] + y * axes[0, 1] + z * axes[0, 2]
        up = x * axes[1, 0] + y * axes[1, 1] + z * axes[1, 2]
        ahead = x * axes[2, 0] + y * axes[2, 1] + z * axes[2, 2]
        if ahead < NEAR:
            return 0, size, 0, size
        column, row = (1 + across / ahead) * size / 2, (1 - up / ahead) * size / 2
        left, right = min(left, column), max(right, column)
        top, bottom = min(top, row), max(bottom, row)
    return (
        int(max(top, 0)),
        int(min(bottom, size)) + 1,
        int(max(left, 0)),
        int(min(right, size)) + 1,
    )


@compiled(inline="always")
def to_unit(parts: Parts, i: int, x: float, y: float, z: float) -> Triple:
    """A vector in the frame in which solid i's box spans -1 to 1."""
    return (
        (x * parts[i, TURN] + y * parts[i, TURN + 3] + z * parts[i, TURN + 6]) / parts[i, HALF],
        (x * parts[i, TURN + 1] + y * parts[i, TURN + 4] + z * parts[i, TURN + 7])
        / parts[i, HALF + 1],
        (x * parts[i, TURN + 2] + y * parts[i, TURN + 5] + z * parts[i, TURN + 8])
        / parts[i, HALF + 2],
    )


@compiled(inline="always")
def _between(start: float, step: float) -> tuple[float, float]:
    """When a coordinate is between -1 and 1."""
    first, second = (-1 - start) / step, (1 - start) / step
    return min(first, second), max(first, second)


@compiled(inline="always")
def _within(o: Triple, d: Triple) -> tuple[float, float]:
    """When a ray is within 1 of the origin."""
    a = d[0] * d[0] + d[1] * d[1] + d[2] * d[2]
    b = o[0] * d[0] + o[1] * d[1] + o[2] * d[2]
    square = b * b - a * (o[0] * o[0] + o[1] * o[1] + o[2] * o[2] - 1)
    if square < 0:
        return np.inf, -np.inf
    return (-b - math.sqrt(square)) / a, (-b + math.sqrt(square)) / a


@compiled()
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


@compiled()
def _slab(low: float, high: float, inverse: float) -> tuple[float, float]:
    """When a ray is between two planes. Comparisons vectorise where `min` and `max` do not."""
    a, b = low * inverse, high * inverse
    return (a if a < b else b), (b if a < b else a)


@compiled()
def _entry(low: Triple, high: Triple, inverse: Triple) -> np.float32:
    """How far along a ray it enters an upright box; infinite if it misses."""
    entry, leave = _slab(low[0], high[0], inverse[0])
    start, end = _slab(low[1], high[1], inverse[1])
    entry, leave = (start if start > entry else entry), (end if end < leave else leave)
    start, end = _slab(low[2], high[2], inverse[2])
    entry, leave = (start if start > entry else entry), (end if end < leave else leave)
    return np.float32(entry if entry <= leave else _MISS)


@compiled()
def _rays(axes: Floats, size: int, window: tuple[int, ...]) -> Floats:
    row0, row1, column0, column1 = window
    across = (2 * np.arange(column0, column1) + 1) / size - 1
    rays = np.empty((3, row1 - row0, len(across)), np.float32)
    for axis in range(3):
        step = axes[0, axis]
        for r in range(row1 - row0):
            base = axes[2, axis] + (1 - (2 * (r + row0) + 1) / size) * axes[1, axis]
            for c in range(len(across)):
                ray = base + across[c] * step
                rays[axis, r, c] = ray if abs(ray) > 1e-9 else 1e-9
    return rays


@compiled()
def _trace(
    parts: Parts, origin: Floats, axes: Floats, size: int, window: tuple[int, ...]
) -> tuple[NDArray[np.int32], Floats, NDArray[np.int32], Floats]:
    """The loops over pixels are flat, unsigned and free of branches, so that LLVM vectorises."""
    row0, row1, column0, column1 = window
    height, width = row1 - row0, column1 - column0
    directions = _rays(axes, size, window)
    rays = directions.reshape(3, height * width)
    inverse = np.float32(1) / rays
    ix, iy, iz = inverse[0], inverse[1], inverse[2]
    depth = np.full(height * width, _FAR, np.float32)
    nearest = np.full(height * width, -1, np.int32)
    for i in range(len(parts)):
        low = (parts[i, 0] - origin[0], parts[i, 1] - origin[1], parts[i, 2] - origin[2])
        high = (parts[i, 3] - origin[0], parts[i, 4] - origin[1], parts[i, 5] - origin[2])
        if _is_out_of_view(low, high, axes):
            continue
        top, bottom, left, right = _screen_bounds(low, high, axes, size)
        left, right = max(left, column0) - column0, min(right, column1) - column0
        top, bottom = max(top, row0) - row0, min(bottom, row1) - row0
        if left >= right or top >= bottom:
            continue
        if right - left == width:  # whole rows lie end to end
            left, right, bottom = 0, (bottom - top) * width, top + 1
        form = int(parts[i, FORM])
        x, y, z = low[0] + high[0], low[1] + high[1], low[2] + high[2]
        eye = to_unit(parts, i, -x / 2.0, -y / 2.0, -z / 2.0)
        for r in range(top, bottom):
            first, last = np.uint64(r * width + left), np.uint64(r * width + right)
            if form == ALIGNED:
                for pixel in range(first, last):
                    entry = _entry(low, high, (ix[pixel], iy[pixel], iz[pixel]))
                    before, owner = depth[pixel], nearest[pixel]
                    is_hit = (entry > _NEAR) & (entry < before)
                    depth[pixel] = entry if is_hit else before
                    nearest[pixel] = np.int32(i) if is_hit else owner
                continue
            for pixel in range(first, last):
                if _entry(low, high, (ix[pixel], iy[pixel], iz[pixel])) < depth[pixel]:
                    ray = to_unit(
                        parts, i, rays[0, pixel] * 1.0, rays[1, pixel] * 1.0, rays[2, pixel] * 1.0
                    )
                    entry = np.float32(_meet(form, eye, ray))
                    if _NEAR < entry < depth[pixel]:
                        depth[pixel], nearest[pixel] = entry, i
    mask = np.full(height * width, -1, np.int32)
    for pixel in range(height * width):
        if nearest[pixel] >= 0:
            mask[pixel] = parts[nearest[pixel], OWNER]
    shape = (height, width)
    return mask.reshape(shape), depth.reshape(shape), nearest.reshape(shape), directions
