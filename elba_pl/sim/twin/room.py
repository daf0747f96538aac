"""A room's fixed geometry: floor, walls, surfaces, and which way its doors face."""

import statistics
from collections.abc import Sequence
from itertools import product

from msgspec import Struct

from elba_pl.sim.twin.box import Box, X, Y, Z
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import GRID, Cell

BODY_HEIGHT = 0.9  # of the agent's position above the ground
_BODY_RADIUS = 0.2
_ROOM_HEIGHT = 2.8

# Their boxes include the air above them. The value is the usual surface, as a share of the height.
SURFACES = {
    "CounterTop": 0.1, "DiningTable": 0.78, "CoffeeTable": 0.78, "SideTable": 0.85, "Desk": 0.8,
    "Dresser": 0.85, "TVStand": 0.8, "Shelf": 0.05, "Sofa": 0.5, "ArmChair": 0.5, "Chair": 0.48,
    "Stool": 0.85, "Bed": 0.55, "Ottoman": 0.7, "DogBed": 0.3, "Footstool": 0.8, "Toilet": 0.5,
}  # fmt: skip


class RoomFacts(Struct):
    """What recorded games reveal about a room beyond its boxes. All of it is optional."""

    walked: frozenset[Cell] = frozenset()
    blocked: frozenset[Cell] = frozenset()
    burner_of_knob: dict[str, str] = {}
    piece_counts: dict[str, int] = {}


def walkable_cells(
    objects: Sequence[SceneObject], ground: float, facts: RoomFacts
) -> frozenset[Cell]:
    """Cells that someone walked on, and cells clear of boxes where nobody was stopped."""
    floor = floor_box(objects, ground)
    spans = [
        range(round(floor.low[axis] / GRID) + 1, round(floor.high[axis] / GRID)) for axis in (X, Z)
    ]
    clear: set[Cell] = set(product(spans[0], spans[1]))
    for obj in objects:
        box = Box.of(obj)
        if obj["pickupable"] or obj["objectType"] == "Floor" or box.low[Y] > ground + 1.5:
            continue
        xs, zs = (
            range(int(box.low[axis] // GRID) - 1, int(box.high[axis] // GRID) + 2)
            for axis in (X, Z)
        )
        clear -= {
            (x, z)
            for x, z in clear.intersection(product(xs, zs))
            if box.ground_distance(x * GRID, z * GRID) < _BODY_RADIUS
        }
    return facts.walked | (clear - facts.blocked)


def floor_box(objects: Sequence[SceneObject], ground: float) -> Box:
    """The floor's footprint, ending at the ground: its recorded box rises above it."""
    floor = next(obj for obj in objects if obj["objectType"] == "Floor")
    return Box.of(floor).spanning(Y, ground - 0.1, ground)


class Room:
    def __init__(self, objects: Sequence[SceneObject], ground: float, facts: RoomFacts) -> None:
        self.facts = facts
        self.floor = floor_box(objects, ground)
        self.interior = self.floor.spanning(Y, ground - 0.05, ground + _ROOM_HEIGHT)
        self.walkable = walkable_cells(objects, ground, facts)
        self._standing = [(x * GRID, z * GRID) for x, z in sorted(facts.walked or self.walkable)]
        self._fronts: dict[Box, tuple[int, int]] = {}
        self._basins = [Box.of(obj) for obj in objects if obj["objectType"] == "SinkBasin"]
        self._burners = [Box.of(obj) for obj in objects if obj["objectType"] == "StoveBurner"]
        self._surfaces = {
            obj["objectId"]: _surface_height(obj, objects)
            for obj in objects
            if obj["objectType"] in SURFACES
        }

    def resting_height(self, receptacle: SceneObject) -> float:
        """The height at which things stand in or on a receptacle."""
        box, kind = Box.of(receptacle), receptacle["objectType"]
        if kind in SURFACES:
            return self._surfaces[receptacle["objectId"]]
        if kind == "Floor":
            return self.floor.high[Y]
        share = {"Toaster": 0.6, "Fridge": 0.45, "CoffeeMachine": 0.14, "StoveBurner": 0.33}
        return box.low[Y] + max(0.01, share.get(kind, 0) * box.size[Y])

    def front(self, box: Box) -> tuple[int, int]:
        """The axis and sign of the side that the agent can stand in front of."""

        def gap(side: tuple[int, int]) -> float:
            axis, sign = side
            spot = list(box.centre)
            spot[axis] = box.side(axis, sign) + sign * 0.6
            return min(
                ((x - spot[X]) ** 2 + (z - spot[Z]) ** 2 for x, z in self._standing), default=0
            )

        if box not in self._fronts:
            self._fronts[box] = min(product((X, Z), (-1, 1)), key=gap)
        return self._fronts[box]

    def below_basins(self, box: Box) -> Box:
        """A cabinet's box without the top part that would stick up into a sink."""
        for basin in self._basins:
            if box.low[Y] < basin.low[Y] < box.high[Y] and box.without(
                basin.scaled(0.8, 1, 0.8)
            ) != [box]:
                box = box.spanning(Y, box.low[Y], basin.low[Y])
        return box

    def cut_outs(self, slab: Box) -> list[Box]:
        """Where a counter's box is not counter: sinks, burners and the inside of an L."""
        holes = self._basins + self._burners
        walked = [(x * GRID, z * GRID) for x, z in self.facts.walked]
        if inside := [spot for spot in walked if slab.ground_distance(*spot) == 0]:
            xs, zs = zip(*inside, strict=True)
            margin = 0.3
            low, high = (
                (min(xs) - margin, 0, min(zs) - margin),
                (max(xs) + margin, 0, max(zs) + margin),
            )
            holes.append(Box(low, high))
        return holes


def _surface_height(furniture: SceneObject, objects: Sequence[SceneObject]) -> float:
    """Read off what stands on the furniture, else the usual height for its type."""
    box = Box.of(furniture)
    bottoms = [
        bottom
        for obj in objects
        if obj["parentReceptacles"] == [furniture["objectId"]]
        and box.low[Y] <= (bottom := Box.of(obj).low[Y]) <= box.high[Y]
    ]
    if bottoms:
        return statistics.median_low(bottoms)
    if furniture["objectType"] == "CounterTop":
        return max(box.low[Y], box.high[Y] - 0.1)
    return box.low[Y] + SURFACES[furniture["objectType"]] * box.size[Y]
