"""Axis-aligned boxes, in AI2-THOR's frame: metres, y up."""

from collections.abc import Iterable
from typing import NamedTuple

from elba_pl.teach.objects import SceneObject, Vector

Triple = tuple[float, float, float]
X, Y, Z = 0, 1, 2
Side = tuple[int, int]  # an axis and a sign
SIDES: tuple[Side, ...] = ((X, -1), (X, 1), (Z, -1), (Z, 1))


class Box(NamedTuple):
    low: Triple
    high: Triple

    @classmethod
    def around(cls, centre: Triple, size: Triple) -> "Box":
        (x, y, z), (w, h, d) = centre, size
        return cls((x - w / 2, y - h / 2, z - d / 2), (x + w / 2, y + h / 2, z + d / 2))

    @classmethod
    def of(cls, obj: SceneObject) -> "Box":
        bounds = obj["axisAlignedBoundingBox"]
        centre, size = bounds["center"], bounds["size"]
        x, y, z = centre["x"], centre["y"], centre["z"]
        w, h, d = size["x"] / 2, size["y"] / 2, size["z"] / 2
        return cls((x - w, y - h, z - d), (x + w, y + h, z + d))

    @classmethod
    def enclosing(cls, boxes: Iterable["Box"]) -> "Box":
        xs, ys, zs = zip(*(corner for box in boxes for corner in box), strict=True)
        return cls((min(xs), min(ys), min(zs)), (max(xs), max(ys), max(zs)))

    @property
    def centre(self) -> Triple:
        (a, b, c), (d, e, f) = self
        return (a + d) / 2, (b + e) / 2, (c + f) / 2

    @property
    def size(self) -> Triple:
        (a, b, c), (d, e, f) = self
        return d - a, e - b, f - c

    def spanning(self, axis: int, start: float, end: float) -> "Box":
        """The same box with another extent along one axis."""
        low, high = list(self.low), list(self.high)
        low[axis], high[axis] = min(start, end), max(start, end)
        return Box((low[X], low[Y], low[Z]), (high[X], high[Y], high[Z]))

    def side(self, axis: int, sign: int) -> float:
        return self.high[axis] if sign > 0 else self.low[axis]

    def wall(self, axis: int, sign: int, thickness: float) -> "Box":
        """The layer just inside one face."""
        face = self.side(axis, sign)
        return self.spanning(axis, face, face - sign * thickness)

    def scaled(self, x: float, y: float, z: float) -> "Box":
        width, height, depth = self.size
        return Box.around(self.centre, (width * x, height * y, depth * z))

    def grown(self, margin: float) -> "Box":
        """With a wider footprint, or a narrower one if the margin is negative."""
        width, height, depth = self.size
        return Box.around(self.centre, (width + 2 * margin, height, depth + 2 * margin))

    def part(self, low: Triple, high: Triple) -> "Box":
        """The box between two corners that are given as shares of this one."""
        (x, y, z), (w, h, d) = self.low, self.size
        (a, b, c), (e, f, g) = low, high
        return Box((x + a * w, y + b * h, z + c * d), (x + e * w, y + f * h, z + g * d))

    def shifted(self, offset: Triple) -> "Box":
        x, y, z = self.centre
        return Box.around((x + offset[X], y + offset[Y], z + offset[Z]), self.size)

    def contains(self, point: Triple) -> bool:
        ((a, b, c), (d, e, f)), (x, y, z) = self, point
        return a <= x <= d and b <= y <= e and c <= z <= f

    def ground_distance(self, x: float, z: float) -> float:
        """How far a spot on the floor is from the box's footprint."""
        dx = max(self.low[X] - x, 0, x - self.high[X])
        dz = max(self.low[Z] - z, 0, z - self.high[Z])
        return float((dx * dx + dz * dz) ** 0.5)

    def shares_ground(self, other: "Box") -> bool:
        (x0, _, z0), (x1, _, z1) = self
        (u0, _, w0), (u1, _, w1) = other
        return u0 < x1 and u1 > x0 and w0 < z1 and w1 > z0

    def without(self, hole: "Box") -> list["Box"]:
        """What remains when the footprint of `hole` is cut out."""
        if not self.shares_ground(hole):
            return [self]
        pieces, rest = [], self
        for axis in (X, Z):
            start, end = max(rest.low[axis], hole.low[axis]), min(rest.high[axis], hole.high[axis])
            pieces += [
                rest.spanning(axis, rest.low[axis], start),
                rest.spanning(axis, end, rest.high[axis]),
            ]
            rest = rest.spanning(axis, start, end)
        return [piece for piece in pieces if min(piece.size) > 1e-3]


def carved(box: Box, holes: Iterable[Box]) -> list[Box]:
    """What remains of a box without the footprints of all the holes."""
    pieces = [box]
    for hole in holes:
        pieces = [rest for piece in pieces for rest in piece.without(hole)]
    return pieces


def vector(triple: Triple) -> Vector:
    return {"x": triple[X], "y": triple[Y], "z": triple[Z]}
