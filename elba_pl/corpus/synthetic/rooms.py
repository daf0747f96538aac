"""Invented rooms: furniture in bays along the walls, and items on or in it."""

import random
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, cast

from elba_pl.sim.twin.box import Box, Triple, vector
from elba_pl.sim.twin.floor import RoomFacts
from elba_pl.sim.twin.room import BODY_HEIGHT, Room
from elba_pl.teach.game import AgentState, State
from elba_pl.teach.lexicon import classes_of
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import GRID, HEADINGS

# Type → size in metres, material. Food is sliced across z.
ITEMS: dict[str, tuple[Triple, str]] = {
    "Apple": ((0.1, 0.12, 0.1), "Food"),
    "Book": ((0.18, 0.05, 0.2), "Paper"),
    "Bowl": ((0.2, 0.09, 0.2), "Ceramic"),
    "Bread": ((0.14, 0.14, 0.2), "Food"),
    "Candle": ((0.07, 0.16, 0.07), "Wax"),
    "CellPhone": ((0.08, 0.02, 0.15), "Glass"),
    "Cloth": ((0.18, 0.06, 0.18), "Fabric"),
    "Cup": ((0.1, 0.14, 0.1), "Glass"),
    "Egg": ((0.05, 0.07, 0.05), "Food"),
    "Knife": ((0.22, 0.03, 0.04), "Metal"),
    "Lettuce": ((0.15, 0.15, 0.18), "Food"),
    "Mug": ((0.11, 0.11, 0.11), "Ceramic"),
    "Newspaper": ((0.22, 0.03, 0.18), "Paper"),
    "Pan": ((0.26, 0.06, 0.26), "Metal"),
    "Pillow": ((0.22, 0.12, 0.22), "Fabric"),
    "Plate": ((0.22, 0.03, 0.22), "Ceramic"),
    "Pot": ((0.22, 0.12, 0.22), "Metal"),
    "Potato": ((0.08, 0.08, 0.12), "Food"),
    "RemoteControl": ((0.18, 0.04, 0.07), "Plastic"),
    "SoapBar": ((0.11, 0.04, 0.07), "Soap"),
    "SoapBottle": ((0.09, 0.2, 0.09), "Plastic"),
    "TeddyBear": ((0.18, 0.26, 0.16), "Fabric"),
    "TissueBox": ((0.2, 0.13, 0.12), "Paper"),
    "ToiletPaper": ((0.11, 0.11, 0.11), "Paper"),
    "Tomato": ((0.12, 0.11, 0.12), "Food"),
}

_ABILITIES = {
    "receptacle": "ArmChair BathtubBasin Bed Bowl Cabinet CoffeeMachine CoffeeTable CounterTop Cup "
    "Desk DiningTable Dresser Floor Fridge Microwave Mug Pan Plate Pot SideTable SinkBasin Sofa "
    "StoveBurner Toaster Toilet",
    "toggleable": "CoffeeMachine Faucet Microwave StoveKnob Toaster",
    "openable": "Cabinet Fridge Microwave",
    "canFillWithLiquid": "Bowl Cup HousePlant Mug Pot",
    "dirtyable": "Bowl Cloth Cup Mug Pan Plate Pot",
    "sliceable": "Apple Bread Egg Lettuce Potato Tomato",
    "cookable": "Potato",
}
_FALSE_AT_FIRST = (
    "isPickedUp moveable isToggled isOpen isFilledWithLiquid isDirty isCooked isSliced "
    "breakable isBroken canBeUsedUp isUsedUp"
).split()


def make_object(kind: str, box: Box, parent: SceneObject | None = None) -> SceneObject:
    properties: dict[str, Any] = {
        "objectId": "|".join([kind, *(f"{value:+06.2f}" for value in box.centre)]),
        "objectType": kind,
        "name": kind,
        "position": vector(box.centre),
        "rotation": vector((0.0, 0.0, 0.0)),
        "axisAlignedBoundingBox": {"center": vector(box.centre), "size": vector(box.size)},
        "parentReceptacles": [parent["objectId"]] if parent else None,
        "salientMaterials": [ITEMS[kind][1]] if kind in ITEMS else None,
        "ObjectTemperature": "RoomTemp",
        "pickupable": kind in ITEMS,
        "simbotObjectClass": list(classes_of(kind)),
        **{ability: kind in kinds.split() for ability, kinds in _ABILITIES.items()},
        **dict.fromkeys(_FALSE_AT_FIRST, False),
    }
    return cast(SceneObject, properties)


RoomKind = Literal["kitchen", "living room", "bedroom", "bathroom"]

_BAY, _DEPTH, _CORNER = 1.0, 0.6, 0.75  # metres
# What fills the bays, and what lies about.
_PLANS: dict[RoomKind, tuple[str, str]] = {
    "kitchen": (
        "Sink CoffeeMachine Toaster Microwave Stove Fridge Cabinet Cabinet CounterTop CounterTop "
        "DiningTable HousePlant",
        "Mug Cup Cup Bowl Plate Pot Knife Bread Tomato Lettuce Potato Apple Egg",
    ),
    "living room": (
        "Sofa ArmChair CoffeeTable Dresser SideTable DiningTable Cabinet HousePlant",
        "Book Book Newspaper Newspaper Pillow RemoteControl RemoteControl TissueBox",
    ),
    "bedroom": (
        "Bed Desk Dresser SideTable SideTable ArmChair Cabinet",
        "Book Book CellPhone CellPhone Pillow Pillow TeddyBear TissueBox",
    ),
    "bathroom": (
        "Sink Bathtub Toilet Cabinet CounterTop SideTable",
        "Cloth Cloth Candle SoapBar SoapBar SoapBottle ToiletPaper ToiletPaper",
    ),
}
# Type → height of its box, height of its surface.
_FURNITURE = {
    "ArmChair": (0.9, 0.45), "Bed": (0.9, 0.5), "CoffeeTable": (0.55, 0.43), "Toilet": (0.9, 0.45),
    "CounterTop": (1.0, 0.9), "Desk": (0.95, 0.76), "DiningTable": (0.95, 0.74),
    "Dresser": (1.0, 0.85), "SideTable": (0.7, 0.6), "Sofa": (0.9, 0.45),
}  # fmt: skip
# Type → width, height and depth of what stands on a surface for good.
_APPLIANCES = {
    "CoffeeMachine": (0.34, 0.4, 0.44), "HousePlant": (0.5, 0.6, 0.5),
    "Microwave": (0.6, 0.35, 0.42), "Toaster": (0.34, 0.25, 0.2),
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

    def beside(self, along: float) -> "_Bay":
        x, _, z = self.point(along, 0, 0)
        return _Bay(x, z, self.facing)


@dataclass(frozen=True)
class InventedRoom:
    name: str
    kind: RoomKind
    fixtures: list[SceneObject] = field(default_factory=list)
    spots: list[_Spot] = field(default_factory=list)
    burner_of_knob: dict[str, str] = field(default_factory=dict)

    def initial_state(self, rng: random.Random) -> State:
        """The room with its items scattered and the Driver somewhere in it."""
        objects = [obj.copy() for obj in self.fixtures]
        kinds = _PLANS[self.kind][1].split()
        for kind, spot in zip(kinds, rng.sample(self.spots, len(kinds)), strict=True):
            objects.append(item := _item(kind, spot))
            item["isDirty"] = item["dirtyable"] and rng.random() < 0.4
        middle_x, _, middle_z = Box.of(objects[0]).centre
        middle = round(middle_x / GRID), round(middle_z / GRID)
        x, z = rng.choice(sorted(Room(objects, 0, middle, RoomFacts()).walkable))
        place, yaw = (x * GRID, BODY_HEIGHT, z * GRID), rng.choice([*HEADINGS])
        driver = AgentState(vector(place), vector((0, yaw, 0)), 30.0)
        return State([driver, driver], objects)

    def add(self, kind: str, box: Box, parent: SceneObject | None = None) -> SceneObject:
        self.fixtures.append(make_object(kind, box, parent))
        return self.fixtures[-1]


def invent_room(name: str, kind: RoomKind, rng: random.Random) -> InventedRoom:
    furniture = _PLANS[kind][0].split()
    pairs = (len(furniture) + 1) // 2 + (kind != "kitchen")  # of bays that face each other
    across = rng.randint(2, pairs - 2)
    width, length = (bays * _BAY + 2 * _CORNER for bays in (across, pairs - across))
    bays = []
    for side in (0, 1):
        sign, first = 1 - 2 * side, _CORNER + _BAY / 2
        bays += [_Bay(first + i * _BAY, side * length, (0, sign)) for i in range(across)]
        bays += [_Bay(side * width, first + i * _BAY, (sign, 0)) for i in range(pairs - across)]
    room = InventedRoom(name, kind)
    room.add("Floor", Box((0, -0.1, 0), (width, 0, length)))["name"] = f"Floor_{name}"
    for piece, bay in zip(furniture, rng.sample(bays, len(furniture)), strict=True):
        _furnish(room, piece, bay)
    return room


def _item(kind: str, spot: _Spot) -> SceneObject:
    size, (x, y, z) = ITEMS[kind][0], spot.base
    return make_object(kind, Box.around((x, y + size[1] / 2, z), size), spot.parent)


def _furnish(room: InventedRoom, kind: str, bay: _Bay) -> None:
    def offer(parent: SceneObject, width: float, height: float, *lines: int) -> None:
        # On the grid that placing uses, as in AI2-THOR, so that the atlas learns the right one.
        places = (bay.point(line * width / 8, height, _DEPTH * 5 / 8) for line in lines)
        room.spots.extend(_Spot(parent, place) for place in places)

    if kind == "Fridge":
        offer(room.add(kind, bay.box(0.8, 0, 1.8)), 0.8, 1.0, -2, 2)
    elif kind == "Stove":
        _stove(room, bay)
    elif kind == "Bathtub":
        _basin(room, kind, bay.box(0.95, 0, 0.55), bay.box(0.8, 0.1, 0.53, 0.46))
    else:
        top = kind if kind in _FURNITURE else "SideTable" if kind == "HousePlant" else "CounterTop"
        high, height = _FURNITURE[top]
        surface = room.add(top, bay.box(_BAY, height if top == "CounterTop" else 0, high))
        if kind == "Sink":
            sink, basin = bay.box(0.7, 0.72, 0.92, 0.46, 0.35), bay.box(0.6, 0.74, 0.9, 0.38, 0.35)
            _basin(room, kind, sink, basin)
            room.add("Faucet", bay.box(0.14, 0.9, 1.25, 0.16, 0.09))
            room.add("Cabinet", bay.box(0.8, 0, 0.72))
        elif kind in _APPLIANCES:
            width, rise, depth = _APPLIANCES[kind]
            room.add(kind, bay.box(width, height, height + rise, depth), surface)
        else:
            offer(surface, _BAY, height, -2, 0, 2)
        if kind == "Cabinet":
            offer(room.add(kind, bay.box(0.7, 0.1, 0.85)), 0.7, 0.112, 0)


def _basin(room: InventedRoom, kind: str, outside: Box, inside: Box) -> None:
    name = room.add(kind, outside)["objectId"]
    room.add(f"{kind}Basin", inside)["objectId"] = f"{name}|{kind}Basin"


def _stove(room: InventedRoom, bay: _Bay) -> None:
    for half in (bay.beside(-0.22), bay.beside(0.22)):
        burner = room.add("StoveBurner", half.box(0.3, 0.88, 0.98, 0.3, 0.36))
        knob = room.add("StoveKnob", half.box(0.08, 0.8, 0.88, 0.06, 0.57))
        room.burner_of_knob[knob["objectId"]] = burner["objectId"]
    room.fixtures.append(_item("Pan", _Spot(burner, half.point(0, 0.913, 0.36))))
