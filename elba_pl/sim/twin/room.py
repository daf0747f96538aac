"""A room's fixed geometry: floor, surfaces, doors, and which way things face."""

import statistics
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from elba_pl.sim.twin.body import PLAIN, Array, Body, Parts, Solid, parts_table, triple
from elba_pl.sim.twin.box import SIDES, Box, Side, X, Y, Z, carved
from elba_pl.sim.twin.floor import RoomFacts, floor_map, outline
from elba_pl.teach.objects import SceneObject, lasting_name, xyz
from elba_pl.teach.pose import GRID, Cell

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


def _likely_fronts(kind: str, body: Body, seen_open: Box | None) -> list[Side]:
    """The sides that can be the front, going by the container alone."""
    if seen_open:
        shift = (np.subtract(seen_open.centre, body.bounds.centre) @ body.turn).tolist()
        return [max(SIDES, key=lambda side: shift[side[0]] * side[1])]
    # A cabinet's position is its hinge, and a drawer's is often its handle.
    at_origin = [side for side in SIDES if abs(body.box.side(*side)) < _AT_THE_EDGE]
    return at_origin if at_origin and kind in ("Cabinet", "Drawer") else list(SIDES)


def _door_of(kind: str, body: Body, front: Side, seen_open: Box | None) -> Door:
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


BODY_HEIGHT = 0.9  # of the agent's position above the ground
_HEADROOM = 1.55

# Their boxes include the air above them. The value is the usual surface, as a share of the height.
SURFACES = {
    "CounterTop": 0.1, "DiningTable": 0.78, "CoffeeTable": 0.78, "SideTable": 0.85, "Desk": 0.8,
    "Dresser": 0.85, "TVStand": 0.8, "Shelf": 0.05, "Sofa": 0.5, "ArmChair": 0.5, "Chair": 0.48,
    "Stool": 0.85, "Bed": 0.55, "Ottoman": 0.7, "DogBed": 0.3, "Footstool": 0.8, "Toilet": 0.5,
}  # fmt: skip
# Where things rest in the others, as a share of the height, if not on the bottom.
_FLOOR_SHARES = {
    "Toaster": 0.42, "Fridge": 0.45, "CoffeeMachine": 0.14, "StoveBurner": 0.33, "Microwave": 0.2,
}  # fmt: skip
# Their floors are at the height at which games have shown things in them.
_MEASURED = "Bowl Box CoffeeMachine Microwave Pan Pot Sink SinkBasin StoveBurner".split()
_UNDER_COUNTERS = ("Cabinet", "Drawer", "Sink", "StoveBurner", "StoveKnob")


class Room:
    """It reads the objects as they are at the start, and never changes."""

    def __init__(
        self, objects: Sequence[SceneObject], ground: float, start: Cell, facts: RoomFacts
    ) -> None:
        self.facts = facts
        self.ground = ground
        self._start = start
        self.items = [obj.copy() for obj in objects if obj["pickupable"]]
        self.fixtures = [obj.copy() for obj in objects if not obj["pickupable"]]
        (floor, *_) = self.of_type("Floor")
        self.name = floor["name"]  # it ends in a hash of the room's own
        # The recorded box rises above the ground.
        self.floor = Box.of(floor).spanning(Y, ground - 0.1, ground)
        self.places: dict[Hashable, tuple[Array, Array]] = {}  # `placing` keeps its spots here
        self._doors: dict[str, Door] = {}
        self._heights: dict[str, float] = {}

    def of_type(self, *kinds: str) -> list[SceneObject]:
        return [obj for obj in self.fixtures if obj["objectType"] in kinds]

    @cached_property
    def walkable(self) -> frozenset[Cell]:
        obstacles = [Body.fixed(slab) for slabs in self.outlines.values() for slab in slabs]
        for obj in self.fixtures:
            box, kind = Box.of(obj), obj["objectType"]
            if kind not in ("Floor", "CounterTop") and box.low[Y] < self.ground + _HEADROOM:
                body = Body.of(obj)
                if body.turn[Y, Y] < 0.99:
                    body = Body.fixed(box)
                is_airy = kind in ("HousePlant", "DeskLamp", "Faucet", "Window")
                obstacles.append(
                    body._replace(box=body.box.scaled(0.4, 1, 0.4)) if is_airy else body
                )
        return floor_map(self.floor, self.fixtures, obstacles, self.facts, self._start)

    @cached_property
    def outlines(self) -> dict[str, list[Box]]:
        """The boxes that each counter really covers, up to its surface."""
        units = [Box.of(obj) for obj in self.of_type(*_UNDER_COUNTERS)]
        outlines = {}
        for counter in self.of_type("CounterTop"):
            height = self.resting_height(counter)
            box = Box.of(counter).spanning(Y, self.ground, height)
            below = [unit for unit in units if unit.low[Y] < height + 0.1]
            places = self._stood_on(counter)
            places = places[np.abs(places[:, Y] - height) < 0.02]
            stood = [Box.around(triple(place), (0.12,) * 3) for place in places]
            areas = []
            for grid in self.facts.grids.get(counter["objectId"], []):
                area = grid.area.shifted(xyz(counter["position"]))
                if on_it := [s for s in stood if area.ground_distance(*s.centre[::2]) == 0]:
                    areas.append(Box.enclosing(on_it))
            outlines[counter["objectId"]] = outline(box, below, areas, stood, self._walked)
        return outlines

    @cached_property
    def backsplashes(self) -> Parts:
        """Wall behind each side of a counter beyond which there is no floor at all."""
        walls = []
        for box in map(Box.of, self.of_type("CounterTop")):
            for axis, sign in SIDES:
                face = box.side(axis, sign)
                if (sign * (self._standing[:, axis // 2] - face)).max() < 0:
                    wall = box.spanning(axis, face, face + sign * 0.5)
                    walls.append(Solid(wall.spanning(Y, box.low[Y], box.low[Y] + 0.5)))
        return parts_table(walls, Body.fixed(self.floor), lambda _: (0, 0, 0), PLAIN, -1)

    def worktop(self, counter: SceneObject) -> list[Box]:
        """A counter's outline without its sinks and burners."""
        holes = [Box.of(obj) for obj in self.of_type("SinkBasin", "StoveBurner")]
        holes += [Box.of(sink).grown(-0.03) for sink in self.of_type("Sink")]
        return [rest for box in self.outlines[counter["objectId"]] for rest in carved(box, holes)]

    def spots(self, receptacle: SceneObject) -> Array:
        """(n, 3): the places in or on a receptacle at which games have shown things."""
        own = self.facts.spots.get(lasting_name(receptacle), [])
        return Body.of(receptacle).to_room(np.array(own).reshape(-1, 3))

    def resting_height(self, receptacle: SceneObject) -> float:
        """The height at which things stand in or on a receptacle."""
        receptacle = self.basin_of(receptacle) or receptacle
        box, kind, name = Box.of(receptacle), receptacle["objectType"], receptacle["objectId"]
        if kind == "Floor":
            return self.ground
        if kind in _MEASURED and len(seen := self.spots(receptacle)):
            return float(np.median(seen[:, Y]))
        if kind not in SURFACES:
            return box.low[Y] + max(0.012, _FLOOR_SHARES.get(kind, 0) * box.size[Y])
        if name not in self._heights:
            heights = self._stood_on(receptacle)[:, Y].tolist()
            usual = box.low[Y] + SURFACES[kind] * box.size[Y]
            usual = max(box.low[Y], box.high[Y] - 0.1) if kind == "CounterTop" else usual
            inside = [height for height in heights if box.low[Y] - 0.02 <= height <= box.high[Y]]
            self._heights[name] = statistics.median_low(inside) if inside else usual
        return self._heights[name]

    def shelf_heights(self, container: SceneObject) -> list[float]:
        """The levels at which things stand in a container, above its origin."""
        feet = self._stood_on(container)[:, Y] - container["position"]["y"]
        counts = Counter(np.round(feet, 2).tolist())
        levels: list[float] = []
        for height, count in counts.most_common():
            if count >= len(feet) / 12 and all(abs(height - level) > 0.12 for level in levels):
                levels.append(height)
        return levels

    def front(self, body: Body, sides: Sequence[Side] = SIDES) -> Side:
        """Of a body's own sides, the one that the agent can best stand in front of."""

        def gap(side: Side) -> float:
            axis, sign = side
            spot = list(body.box.centre)
            spot[axis] = body.box.side(axis, sign) + sign * 0.6
            place = body.to_room(np.array(spot))[::2]
            free, walked = (
                np.hypot(*(at - place).T).min() for at in (self._standing, self._walked)
            )
            return float(free + 0.2 * walked)

        return sides[0] if len(sides) == 1 else min(sides, key=gap)

    def door(self, container: SceneObject) -> Door:
        if (name := container["objectId"]) not in self._doors:
            kind, body = container["objectType"], Body.of(container)
            seen_open = self.facts.open_boxes.get(name)
            front = self.front(body, _likely_fronts(kind, body, seen_open))
            self._doors[name] = _door_of(kind, body, front, seen_open)
        return self._doors[name]

    def basin_of(self, obj: SceneObject) -> SceneObject | None:
        """A sink or a tub holds things in its basin, unless games show a bowl of its own."""
        if self.facts.grids.get(obj["objectId"]):
            return None
        basins = self.of_type(obj["objectType"] + "Basin")
        return next((b for b in basins if b["objectId"].startswith(obj["objectId"])), None)

    def below_basins(self, box: Box) -> Box:
        """A cabinet's box without the top part that would stick up into a sink."""
        for basin in map(Box.of, self.of_type("SinkBasin")):
            if box.low[Y] < basin.low[Y] < box.high[Y] and box.shares_ground(basin.grown(-0.04)):
                box = box.spanning(Y, box.low[Y], basin.low[Y])
        return box

    @cached_property
    def _walked(self) -> Array:
        return np.array(sorted(self.facts.walked | {self._start})) * GRID

    @cached_property
    def _standing(self) -> Array:
        return np.array(sorted(self.walkable)) * GRID

    def _stood_on(self, furniture: SceneObject) -> Array:
        """Its spots in other games, and the feet of what stands on it in this one."""
        feet = [
            (obj["position"]["x"], Box.of(obj).low[Y], obj["position"]["z"])
            for obj in self.items
            if obj["parentReceptacles"] == [furniture["objectId"]]
        ]
        return np.concatenate([self.spots(furniture), np.array(feet).reshape(-1, 3)])
