"""Invented rooms: furniture in bays along the walls, and items on or in it."""

import random
from dataclasses import dataclass
from typing import NamedTuple

from elba_pl.corpus.synthetic.catalogue import ITEMS, make_object
from elba_pl.sim.twin.box import Box, Triple, vector
from elba_pl.sim.twin.room import BODY_HEIGHT, RoomFacts, walkable_cells
from elba_pl.teach.game import AgentState, State
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import GRID, HEADINGS

_BAY, _DEPTH = 1.0, 0.6  # metres
_KITCHEN_BAYS = (
    "Sink CoffeeMachine Toaster Fridge Cabinet CounterTop DiningTable HousePlant".split()
)
_LIVING_BAYS = "Sofa ArmChair CoffeeTable Dresser SideTable DiningTable".split()
_KITCHEN_ITEMS = "Mug Cup Bowl Plate Knife Bread Tomato Lettuce".split()
_LIVING_ITEMS = "Book Book Newspaper Newspaper Pillow RemoteControl RemoteControl".split()
# Type → height of its box, height of its surface.
_FURNITURE = {
    "ArmChair": (0.9, 0.45), "CoffeeTable": (0.55, 0.43), "CounterTop": (1.0, 0.9),
    "DiningTable": (0.95, 0.74), "Dresser": (1.0, 0.85), "SideTable": (0.7, 0.6),
    "Sofa": (0.9, 0.45),
}  # fmt: skip


class _Spot(NamedTuple):
    """Where an item can stand."""

    parent: SceneObject
    base: Triple


class _Bay(NamedTuple):
    """A metre of wall: its middle, and the direction into the room."""

    x: float
    z: float
    facing: tuple[int, int]

    def point(self, along: float, height: float, out: float) -> Triple:
        dx, dz = self.facing
        return self.x + dx * out + dz * along, height, self.z + dz * out + dx * along

    def box(
        self, width: float, low: float, high: float, depth: float = _DEPTH, out: float = 0.3
    ) -> Box:
        size = (depth, high - low, width) if self.facing[0] else (width, high - low, depth)
        return Box.around(self.point(0, (low + high) / 2, out), size)


@dataclass(frozen=True)
class InventedRoom:
    name: str
    is_kitchen: bool
    fixtures: list[SceneObject]
    spots: list[_Spot]

    def initial_state(self, chance: random.Random) -> State:
        """The room with its items scattered and the Driver somewhere in it."""
        objects = [obj.copy() for obj in self.fixtures]
        kinds = _KITCHEN_ITEMS if self.is_kitchen else _LIVING_ITEMS
        for kind, spot in zip(kinds, chance.sample(self.spots, len(kinds)), strict=True):
            size, (x, y, z) = ITEMS[kind][0], spot.base
            item = make_object(kind, Box.around((x, y + size[1] / 2, z), size), spot.parent)
            item["isDirty"] = item["dirtyable"] and chance.random() < 0.4
            objects.append(item)
        x, z = chance.choice(sorted(walkable_cells(objects, 0, RoomFacts())))
        driver = AgentState(
            vector((x * GRID, BODY_HEIGHT, z * GRID)),
            vector((0, chance.choice([*HEADINGS]), 0)),
            30.0,
        )
        return State([driver, driver], objects)


def invent_room(name: str, is_kitchen: bool, chance: random.Random) -> InventedRoom:
    across, along = chance.choice([(2, 2), (2, 3), (3, 2)])  # bays a wall; corners stay empty
    width, length = (bays * _BAY + 1.5 for bays in (across, along))
    bays = []
    for side in (0, 1):
        sign = 1 - 2 * side
        bays += [_Bay(1.25 + i * _BAY, side * length, (0, sign)) for i in range(across)]
        bays += [_Bay(side * width, 1.25 + i * _BAY, (sign, 0)) for i in range(along)]
    room = InventedRoom(
        name, is_kitchen, [make_object("Floor", Box((0, -0.1, 0), (width, 0, length)))], []
    )
    kinds = _KITCHEN_BAYS if is_kitchen else _LIVING_BAYS
    for kind, bay in zip(kinds, chance.sample(bays, len(kinds)), strict=True):
        _furnish(room, kind, bay)
    return room


def _furnish(room: InventedRoom, kind: str, bay: _Bay) -> None:
    def add(kind: str, box: Box, parent: SceneObject | None = None) -> SceneObject:
        room.fixtures.append(make_object(kind, box, parent))
        return room.fixtures[-1]

    def offer(parent: SceneObject, height: float, *places: float) -> None:
        room.spots.extend(_Spot(parent, bay.point(along, height, 0.42)) for along in places)

    if kind == "Fridge":
        offer(add(kind, bay.box(0.8, 0, 1.8)), 0.81, -0.18, 0.18)
        return
    surface_kind = (
        kind if kind in _FURNITURE else "SideTable" if kind == "HousePlant" else "CounterTop"
    )
    top, height = _FURNITURE[surface_kind]
    surface = add(surface_kind, bay.box(0.95, height if surface_kind == "CounterTop" else 0, top))
    if kind == "Sink":
        sink = add(kind, bay.box(0.66, 0.72, 0.92, 0.44, 0.35))
        add("SinkBasin", bay.box(0.58, 0.74, 0.9, 0.36, 0.35))["objectId"] = (
            f"{sink['objectId']}|SinkBasin"
        )
        add("Faucet", bay.box(0.2, 0.9, 1.25, 0.14, 0.08))
    elif kind in ("CoffeeMachine", "Toaster", "HousePlant"):
        rise = {"CoffeeMachine": 0.4, "Toaster": 0.2, "HousePlant": 0.6}[kind]
        add(kind, bay.box(0.34, height, height + rise, 0.4), surface)
    else:
        offer(surface, height, -0.3, 0, 0.3)
    if kind == "Cabinet":
        offer(add(kind, bay.box(0.6, 0.1, 0.85)), 0.11, 0)
