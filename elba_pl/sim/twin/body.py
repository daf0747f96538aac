"""An object as a rigid body, and the primitives that its shape is made of."""

import math
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from elba_pl.sim.twin.box import Box, Triple, vector
from elba_pl.teach.objects import SceneObject, xyz

Array = NDArray[np.float64]

UNTURNED = np.eye(3)  # this very array marks a body that records no rotation of its own
_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))


@lru_cache(maxsize=4096)
def turn_of(angles: Triple) -> Array:
    """The matrix of Unity's Euler angles, in degrees: about z, then x, then y."""
    (sx, cx), (sy, cy), (sz, cz) = ((math.sin(a), math.cos(a)) for a in map(math.radians, angles))
    turn = np.array(
        [
            (cy * cz + sy * sx * sz, sy * sx * cz - cy * sz, sy * cx),
            (cx * sz, cx * cz, -sx),
            (cy * sx * sz - sy * cz, sy * sz + cy * sx * cz, cy * cx),
        ]
    )
    turn.flags.writeable = False  # the cache shares it
    return turn


def angles_of(turn: Array) -> Triple:
    pitch = math.asin(min(max(-turn[1, 2], -1), 1))
    if abs(turn[1, 2]) > 1 - 1e-9:  # yaw and roll then share an axis
        yaw, roll = math.atan2(-turn[2, 0], turn[0, 0]), 0.0
    else:
        yaw, roll = math.atan2(turn[0, 2], turn[2, 2]), math.atan2(turn[1, 0], turn[1, 1])
    return math.degrees(pitch) % 360, math.degrees(yaw) % 360, math.degrees(roll) % 360


def rotation_of(obj: SceneObject) -> Array:
    return turn_of(xyz(obj["rotation"])) if "rotation" in obj else UNTURNED


def triple(values: Array) -> Triple:
    x, y, z = values.tolist()
    return x, y, z


class Body(NamedTuple):
    box: Box  # in the body's own frame
    origin: Array  # (3,): the object's `position`
    turn: Array  # (3, 3): from its own frame to the room's

    @classmethod
    def of(cls, obj: SceneObject) -> "Body":
        """Only what can move records an oriented box. The rest keeps the room's axes."""
        origin, oriented = np.array(xyz(obj["position"])), obj.get("objectOrientedBoundingBox")
        if not oriented or not oriented["cornerPoints"]:
            return cls(Box.of(obj).shifted(triple(-origin)), origin, UNTURNED)
        turn = rotation_of(obj)
        corners = (np.array(oriented["cornerPoints"]) - origin) @ turn
        return cls(Box(triple(corners.min(0)), triple(corners.max(0))), origin, turn)

    @classmethod
    def fixed(cls, box: Box) -> "Body":
        """A box that is given in the room's frame."""
        return cls(box, np.zeros(3), UNTURNED)

    @property
    def corners(self) -> Array:
        return self.to_room(_CORNERS * self.box.size + self.box.centre)

    @property
    def bounds(self) -> Box:
        corners = self.corners
        return Box(triple(corners.min(0)), triple(corners.max(0)))

    def to_room(self, points: Array | Triple) -> Array:
        return np.asarray(points) @ self.turn.T + self.origin

    def to_own(self, points: Array | Triple) -> Array:
        return (np.asarray(points) - self.origin) @ self.turn

    def carried(self, start: "Body", end: "Body") -> "Body":
        """Where this body is once another, on which it lies, has gone from `start` to `end`."""
        origin = end.to_room(start.to_own(self.origin))
        return Body(self.box, origin, end.turn @ start.turn.T @ self.turn)


def own_place(obj: SceneObject, point: Triple) -> Triple:
    """`Body.of(obj).to_own(point)`, without working out the body's box."""
    (x, y, z), (a, b, c) = point, xyz(obj["position"])
    oriented = obj.get("objectOrientedBoundingBox")
    if not oriented or not oriented["cornerPoints"]:
        return x - a + 0.0, y - b + 0.0, z - c + 0.0  # + 0.0 turns -0.0 into 0.0
    return triple(np.array((x - a, y - b, z - c)) @ rotation_of(obj))


def set_body(obj: SceneObject, body: Body) -> None:
    """Move an object. Nested values are replaced, so shallow copies of it stay as they were."""
    bounds = body.bounds
    obj["axisAlignedBoundingBox"] = {"center": vector(bounds.centre), "size": vector(bounds.size)}
    obj["objectOrientedBoundingBox"] = {"cornerPoints": [triple(c) for c in body.corners]}
    obj["position"], obj["rotation"] = vector(triple(body.origin)), vector(angles_of(body.turn))


class Form(IntEnum):
    """What is inscribed in a solid's box."""

    BOX = 0
    BALL = 1
    DRUM = 2  # an upright cylinder
    TUBE = 3  # its wall alone
    DISC = 4  # a cylinder about z, as a slice stands
    BOWL = 5  # the lower half of a hollow ball


class Solid(NamedTuple):
    box: Box  # in its body's frame
    form: Form = Form.BOX
    paint: str = "main"


# One row a solid. The first six columns are the low and high corner of its bounds in the room.
Parts = NDArray[np.float32]
COLOUR, FINISH, OWNER, FORM, CENTRE, HALF, TURN, COLUMNS = 6, 9, 10, 11, 12, 15, 18, 27
PLAIN, STAINED, EDGED = range(3)  # in the FINISH column
ALIGNED = -1  # in the FORM column: a box that fills its bounds, which is quicker to cast


def parts_table(
    solids: Sequence[Solid], body: Body, colour: Callable[[str], Triple], finish: int, owner: int
) -> Parts:
    if not solids:
        return np.empty((0, COLUMNS), np.float32)
    corners = np.array([solid.box for solid in solids])
    centres = body.to_room((corners[:, 0] + corners[:, 1]) / 2)
    halves = np.maximum((corners[:, 1] - corners[:, 0]) / 2, 1e-4)
    spread = np.abs(body.turn)
    reach = halves @ spread.T
    is_square = spread.max(0).min() > 0.99995
    parts = np.empty((len(solids), COLUMNS), np.float32)
    parts[:, :3], parts[:, 3:COLOUR] = centres - reach, centres + reach
    parts[:, COLOUR:CENTRE] = [
        (*colour(s.paint), finish, owner, ALIGNED if is_square and s.form == Form.BOX else s.form)
        for s in solids
    ]
    parts[:, CENTRE:HALF], parts[:, HALF:TURN], parts[:, TURN:] = centres, halves, body.turn.ravel()
    return parts
