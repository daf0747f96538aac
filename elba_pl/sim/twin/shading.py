"""Light and colour for what the rays have met, compiled."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from elba_pl.sim.twin.box import Triple
from elba_pl.sim.twin.camera import Camera, Floats
from elba_pl.sim.twin.raycast import Trace, to_unit
from elba_pl.sim.twin.solids import (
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

_STAIN = (95.0, 70.0, 30.0)
_SEAM = 0.012  # metres of darker edge, which sets a door off from its neighbour
_BOX, _BALL, _DRUM, _TUBE, _DISC, _BOWL = map(int, Form)


def shade(parts: Parts, camera: Camera, traced: Trace) -> NDArray[np.uint8]:
    frame: NDArray[np.uint8] = _shade(parts, camera.origin, *traced[1:])
    return frame


@njit(cache=True, error_model="numpy", inline="always")
def _surface(form: int, p: Triple, half: Triple) -> tuple[Triple, bool]:
    """The normal at a point of the unit frame, and whether the point is on a large box's edge."""
    x, y, z = (1 - abs(p[0])) * half[0], (1 - abs(p[1])) * half[1], (1 - abs(p[2])) * half[2]
    if form <= _BOX:
        face = min(x, y, z)
        middle = half[0] + half[1] + half[2] - min(half) - max(half)
        is_seam = x + y + z - face - max(x, y, z) < _SEAM and middle > 5 * _SEAM
        return (1.0 * (x == face), 1.0 * (y == face), 1.0 * (z == face)), is_seam
    if form == _DISC:
        return ((0.0, 0.0, 1.0) if z < 1e-4 else (p[0], p[1], 0.0)), False
    if form == _DRUM and y < 1e-4:
        return (0.0, 1.0, 0.0), False
    rise = p[1] if form == _BALL else (p[1] - 1) / 2 if form == _BOWL else 0.0
    return (p[0], rise, p[2]), False


@njit(cache=True, error_model="numpy")
def _shade(
    parts: Parts, origin: Floats, depth: Floats, nearest: NDArray[np.int32], rays: Floats
) -> NDArray[np.uint8]:
    frame = np.zeros((*depth.shape, 3), np.uint8)
    for r in range(depth.shape[0]):
        for c in range(depth.shape[1]):
            i, distance = nearest[r, c], depth[r, c] * 1.0
            if i < 0:
                continue
            x = origin[0] + distance * rays[0, r, c] - parts[i, CENTRE]
            y = origin[1] + distance * rays[1, r, c] - parts[i, CENTRE + 1]
            z = origin[2] + distance * rays[2, r, c] - parts[i, CENTRE + 2]
            half = (parts[i, HALF] * 1.0, parts[i, HALF + 1] * 1.0, parts[i, HALF + 2] * 1.0)
            n, is_seam = _surface(int(parts[i, FORM]), to_unit(parts, i, x, y, z), half)
            nx = (
                parts[i, TURN] * n[0] + parts[i, TURN + 1] * n[1] + parts[i, TURN + 2] * n[2]
            ) ** 2
            ny = (
                parts[i, TURN + 3] * n[0] + parts[i, TURN + 4] * n[1] + parts[i, TURN + 5] * n[2]
            ) ** 2
            length = n[0] * n[0] + n[1] * n[1] + n[2] * n[2] + 1e-9
            light = (0.7 + (0.14 * nx + 0.3 * ny) / length) / (1 + 0.05 * distance)
            light *= 0.75 if is_seam and parts[i, FINISH] == EDGED else 1.0
            blotch = int(x * 31 + 99.3) + int(y * 31 + 99.3) + int(z * 31 + 99.3)
            is_stain = parts[i, FINISH] == STAINED and blotch % 2 == 1
            for channel in range(3):
                colour = _STAIN[channel] if is_stain else parts[i, COLOUR + channel]
                frame[r, c, channel] = colour * light
    return frame
