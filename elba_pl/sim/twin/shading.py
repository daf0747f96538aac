"""Light and colour for what the rays have met, compiled."""

import numpy as np
from numpy.typing import NDArray

from elba_pl.sim.twin.body import (
    CENTRE,
    COLOUR,
    EDGED,
    FINISH,
    FORM,
    HALF,
    STAINED,
    TURN,
    Form,
    Parts,
)
from elba_pl.sim.twin.box import Triple
from elba_pl.sim.twin.camera import Camera, Floats
from elba_pl.sim.twin.raycast import Trace
from elba_pl.storage.compiling import compiled

_STAIN = (95.0, 70.0, 30.0)
_SEAM = 0.012  # metres of darker edge, which sets a door off from its neighbour
_BOX, _BALL, _DRUM, _TUBE, _DISC, _BOWL = map(int, Form)


def shade(parts: Parts, camera: Camera, traced: Trace) -> NDArray[np.uint8]:
    frame: NDArray[np.uint8] = _shade(parts, camera.origin, *traced[1:])
    return frame


@compiled()
def _order(a: float, b: float) -> tuple[float, float]:
    return (a if a < b else b), (b if a < b else a)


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
