"""The compiled ray caster: which solid each pixel shows, how far away, and in what colour."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.sim.backend import View
from elba_pl.sim.twin.body import (
    ALIGNED,
    CENTRE,
    COLOUR,
    EDGED,
    FINISH,
    FORM,
    HALF,
    OWNER,
    STAINED,
    TURN,
    Array,
    Form,
    Parts,
)
from elba_pl.sim.twin.box import Triple
from elba_pl.sim.twin.camera import EYE_HEIGHT, NEAR, Camera, Floats
from elba_pl.storage.compiling import compiled
from elba_pl.teach.pose import GRID, HEADINGS, camera_axes

_FAR, _NEAR, _MISS = 50.0, np.float32(NEAR), np.float32(np.inf)
_BOX, _BALL, _DRUM, _TUBE, _DISC, _BOWL = map(int, Form)
_SLACK = 1e-3  # metres; far more than the rounding of a ray
_VIEWS = np.array([[camera_axes(yaw, pitch) for pitch in range(0, 360, 30)] for yaw in HEADINGS])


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
    bounds = parts[:, :6] + np.repeat((-_SLACK, _SLACK), 3) - np.tile((0, body_height, 0), 2)
    return np.asarray(_may_show(bounds, poses, reach, _VIEWS * [[1], [1], [spread]]))


@compiled()
def _may_show(
    bounds: Array, poses: NDArray[np.int64], reach: float, views: Array
) -> NDArray[np.bool_]:
    found = np.zeros(len(poses), np.bool_)
    for row in range(len(poses)):
        x, z = poses[row, 0] * GRID, poses[row, 1] * GRID
        for i in range(len(bounds)):
            low = bounds[i, 0] - x, bounds[i, 1] - EYE_HEIGHT, bounds[i, 2] - z
            high = bounds[i, 3] - x, bounds[i, 4] - EYE_HEIGHT, bounds[i, 5] - z
            a, c = max(low[0], -high[0], 0.0), max(low[2], -high[2], 0.0)
            b = max(bounds[i, 1], -bounds[i, 4], 0.0)
            if not found[row] and a * a + b * b + c * c <= reach * reach:
                axes = views[poses[row, 2] // 90, poses[row, 3] // 30]
                found[row] = not _is_out_of_view(low, high, axes)
    return found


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
def _to_unit(parts: Parts, i: int, x: float, y: float, z: float) -> Triple:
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
def _order(a: float, b: float) -> tuple[float, float]:
    """The lesser first. Comparisons vectorise where `min` and `max` do not."""
    return (a if a < b else b), (b if a < b else a)


@compiled()
def _entry(low: Triple, high: Triple, inverse: Triple) -> np.float32:
    """How far along a ray it enters an upright box; infinite if it misses."""
    entry, leave = _order(low[0] * inverse[0], high[0] * inverse[0])
    start, end = _order(low[1] * inverse[1], high[1] * inverse[1])
    entry, leave = (start if start > entry else entry), (end if end < leave else leave)
    start, end = _order(low[2] * inverse[2], high[2] * inverse[2])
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
        eye = _to_unit(parts, i, -x / 2.0, -y / 2.0, -z / 2.0)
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
                    ray = _to_unit(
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


_STAIN = (95.0, 70.0, 30.0)
_SEAM = 0.012  # metres of darker edge, which sets a door off from its neighbour


def picture(parts: Parts, camera: Camera, size: int) -> View:
    """Cast and shade a whole image."""
    mask, *met = trace(parts, camera, size, range(size), range(size))
    return View(_shade(parts, camera.origin, *met), mask)


@compiled()
def _box_surface(gaps: Triple) -> tuple[Triple, bool]:
    """The normal at a point with these distances to a box's faces, and whether it is on an edge."""
    x, y, z = gaps
    less, more = _order(x, y)
    face, far = _order(less, z)[0], _order(more, z)[1]
    return (1.0 * (x == face), 1.0 * (y == face), 1.0 * (z == face)), x + y + z - face - far < _SEAM


@compiled()
def _round_normal(form: int, p: Triple, gaps: Triple) -> Triple:
    if form == _DISC:
        return (0.0, 0.0, 1.0) if gaps[2] < 1e-4 else (p[0], p[1], 0.0)
    if form == _DRUM and gaps[1] < 1e-4:
        return 0.0, 1.0, 0.0
    return p[0], p[1] if form == _BALL else (p[1] - 1) / 2 if form == _BOWL else 0.0, p[2]


@compiled()
def _light(n: Triple, to_x: Triple, to_y: Triple, distance: float) -> float:
    """`to_x` and `to_y` turn the normal into the room's frame."""
    nx = to_x[0] * n[0] + to_x[1] * n[1] + to_x[2] * n[2]
    ny = to_y[0] * n[0] + to_y[1] * n[1] + to_y[2] * n[2]
    length = n[0] * n[0] + n[1] * n[1] + n[2] * n[2] + 1e-9
    return (0.7 + (0.14 * (nx * nx) + 0.3 * (ny * ny)) / length) / (1 + 0.05 * distance)


@compiled(inline="always")
def _triple(parts: Parts, i: int, column: int) -> Triple:
    return parts[i, column] * 1.0, parts[i, column + 1] * 1.0, parts[i, column + 2] * 1.0


@compiled()
def _locate(offset: Triple, turn: tuple[Triple, ...], half: Triple) -> tuple[Triple, Triple]:
    """A point in its solid's unit frame, and its distances in metres to the box's faces."""
    x, y, z = offset
    a = (x * turn[0][0] + y * turn[1][0] + z * turn[2][0]) / half[0]
    b = (x * turn[0][1] + y * turn[1][1] + z * turn[2][1]) / half[1]
    c = (x * turn[0][2] + y * turn[1][2] + z * turn[2][2]) / half[2]
    return (a, b, c), ((1 - abs(a)) * half[0], (1 - abs(b)) * half[1], (1 - abs(c)) * half[2])


@compiled()
def _offset(eye: Triple, distance: float, ray: Triple, centre: Triple) -> Triple:
    return (
        eye[0] + distance * ray[0] - centre[0],
        eye[1] + distance * ray[1] - centre[1],
        eye[2] + distance * ray[2] - centre[2],
    )


@compiled()
def _shade(
    parts: Parts, origin: Floats, depths: Floats, solids: NDArray[np.int32], rays: Floats
) -> NDArray[np.uint8]:
    """A run of pixels on one solid at a time, so that the loop over a box's is vectorised."""
    count = np.uint64(depths.size)
    depth, nearest, flat = depths.reshape(-1), solids.reshape(-1), rays.reshape(3, -1)
    rx, ry, rz, eye = flat[0], flat[1], flat[2], (origin[0], origin[1], origin[2])
    frame, lights = np.zeros((depths.size, 3), np.uint8), np.empty(depths.size)
    last = np.uint64(0)
    while last < count:
        first, i = last, nearest[last]
        while last < count and nearest[last] == i:
            last += np.uint64(1)
        if i < 0:
            continue
        centre, half = _triple(parts, i, CENTRE), _triple(parts, i, HALF)
        turn = _triple(parts, i, TURN), _triple(parts, i, TURN + 3), _triple(parts, i, TURN + 6)
        form, finish, paint = int(parts[i, FORM]), parts[i, FINISH], _triple(parts, i, COLOUR)
        if form <= _BOX:
            is_large = half[0] + half[1] + half[2] - min(half) - max(half) > 5 * _SEAM
            seam = 0.75 if is_large and finish == EDGED else 1.0
            for p in range(first, last):
                offset = _offset(eye, depth[p] * 1.0, (rx[p], ry[p], rz[p]), centre)
                normal, is_seam = _box_surface(_locate(offset, turn, half)[1])
                lights[p] = _light(normal, turn[0], turn[1], depth[p]) * (seam if is_seam else 1.0)
        else:
            for p in range(first, last):
                offset = _offset(eye, depth[p] * 1.0, (rx[p], ry[p], rz[p]), centre)
                point, gaps = _locate(offset, turn, half)
                normal = _round_normal(form, point, gaps)
                lights[p] = _light(normal, turn[0], turn[1], depth[p])
        for p in range(first, last):
            colour = paint
            if finish == STAINED:
                x, y, z = _offset(eye, depth[p] * 1.0, (rx[p], ry[p], rz[p]), centre)
                if (int(x * 31 + 99.3) + int(y * 31 + 99.3) + int(z * 31 + 99.3)) % 2 == 1:
                    colour = _STAIN
            frame[p, 0] = np.int32(colour[0] * lights[p])
            frame[p, 1] = np.int32(colour[1] * lights[p])
            frame[p, 2] = np.int32(colour[2] * lights[p])
    return frame.reshape((depths.shape[0], depths.shape[1], 3))
