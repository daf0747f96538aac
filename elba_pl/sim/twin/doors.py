"""Doors and drawers: which way they face, and the room that they take when open."""

from typing import NamedTuple

import numpy as np

from elba_pl.sim.twin.body import Body
from elba_pl.sim.twin.box import SIDES, Box, Side, X, Z

# Type → the thickness of its door, and how far it swings out as a share of the width.
_HINGED = {
    "Cabinet": (0.025, 0.95),
    "Fridge": (0.15, 0.8),
    "Microwave": (0.05, 0.66),
    "Safe": (0.06, 0.85),
}
_DRAWER_TRAVEL = 0.8  # of its depth
_WIDEST_LEAF = 0.56  # a wider cabinet usually has two
_AT_THE_EDGE = 0.06


class Door(NamedTuple):
    """In the frame of its container's body."""

    front: Side
    reach: float  # how far it stands out when open
    hinges: tuple[int, ...]  # signs along the front; a drawer has none

    @property
    def across(self) -> int:
        return X + Z - self.front[0]

    def swept(self, box: Box) -> Box:
        """The space before the front that opening passes through."""
        axis, sign = self.front
        face = box.side(axis, sign)
        return box.spanning(axis, face, face + sign * self.reach)

    def leaves(self, kind: str, box: Box) -> list[Box]:
        """What stands out into the room when it is open."""
        swept = self.swept(box)
        if not self.hinges:
            return [swept]
        thickness = _HINGED[kind][0]
        outwards = 0 if kind == "Cabinet" else 0.8 * thickness  # a thick door swings past its side
        edges = [(hinge, box.side(self.across, hinge) + hinge * outwards) for hinge in self.hinges]
        return [swept.spanning(self.across, edge, edge - h * thickness) for h, edge in edges]


def likely_fronts(kind: str, body: Body, seen_open: Box | None) -> list[Side]:
    """The sides that can be the front, going by the container alone."""
    if seen_open:
        shift = (np.subtract(seen_open.centre, body.bounds.centre) @ body.turn).tolist()
        return [max(SIDES, key=lambda side: shift[side[0]] * side[1])]
    # A cabinet's position is its hinge, and a drawer's is often its handle.
    at_origin = [side for side in SIDES if abs(body.box.side(*side)) < _AT_THE_EDGE]
    return at_origin if at_origin and kind in ("Cabinet", "Drawer") else list(SIDES)


def door_of(kind: str, body: Body, front: Side, seen_open: Box | None) -> Door:
    axis, sign = front
    across, box = X + Z - axis, body.box
    width, seen_reach = box.size[across], None
    if seen_open:
        outwards = body.turn[:, axis] * sign
        ends = [(np.array(b) * outwards).max(0).sum() for b in (seen_open, body.bounds)]
        seen_reach = float(ends[0] - ends[1])
    if kind == "Drawer":
        return Door(front, seen_reach or _DRAWER_TRAVEL * box.size[axis], ())
    share = _HINGED[kind][1]
    left = sign if axis == Z else -sign  # as one faces it
    if kind == "Cabinet":
        if seen_reach < 0.7 * width if seen_reach else width > _WIDEST_LEAF:
            return Door(front, seen_reach or share * width / 2, (-1, 1))
        hinge = 1 if box.centre[across] < 0 else -1
    elif seen_open:
        shift = (np.subtract(seen_open.centre, body.bounds.centre) @ body.turn)[across]
        bulge = seen_open.size[across] - body.bounds.size[across]
        if (
            kind == "Fridge"
            and seen_reach
            and seen_reach < 0.6 * width
            and bulge > 2.5 * abs(shift)
        ):
            return Door(front, seen_reach, (-1, 1))
        hinge = left if abs(shift) < 0.01 else 1 if shift > 0 else -1
    else:
        hinge = left
    return Door(front, seen_reach or share * width, (hinge,))
