"""The solid boxes that stand for an object. Its recorded box is often mostly air."""

from itertools import product

from elba_pl.sim.twin.box import Box, X, Y, Z
from elba_pl.sim.twin.room import SURFACES, Room
from elba_pl.teach.objects import SceneObject

SHUT_AWAY = frozenset({"Cabinet", "Drawer", "Fridge", "Microwave", "Safe"})
VESSELS = frozenset(
    "Bathtub BathtubBasin Bowl Box Cup GarbageCan LaundryHamper Mug Pan Pot Sink SinkBasin".split()
)
_UPHOLSTERED = frozenset({"ArmChair", "Bed", "DogBed", "Ottoman", "Sofa", "Toilet"})
_WITH_BACK = frozenset({"ArmChair", "Chair", "Sofa", "Toilet"})
_SIDES = tuple(product((X, Z), (-1, 1)))
_SHEET = 0.008
_SLAB = 0.04


def solids(obj: SceneObject, room: Room) -> list[Box]:
    box, kind = Box.of(obj), obj["objectType"]
    if kind == "Floor":
        return [room.floor]
    if kind in SURFACES:
        return _furniture(kind, box, room.resting_height(obj), room)
    if kind in SHUT_AWAY:
        box = room.below_basins(box) if kind == "Cabinet" else box
        return _opened(kind, box, room) if obj["isOpen"] else [box]
    if kind in ("Sink", "Bathtub"):  # its basin, a separate object, supplies the bottom
        return [box.wall(axis, sign, _SLAB) for axis, sign in _SIDES]
    if kind in VESSELS:
        return _vessel(box)
    if kind in ("Plate", "StoveBurner"):
        return [box.spanning(Y, box.low[Y], room.resting_height(obj))]
    if kind == "CoffeeMachine":
        axis, sign = room.front(box)
        base = box.spanning(Y, box.low[Y], room.resting_height(obj))
        return [base, box.wall(axis, -sign, 0.35 * box.size[axis])]
    if kind == "HousePlant":
        return [box.scaled(0.45, 1, 0.45), box.scaled(0.7, 0.3, 0.7)]
    if kind in ("FloorLamp", "DeskLamp"):
        return [box.scaled(0.15, 1, 0.15), box.wall(Y, 1, 0.25 * box.size[Y])]
    if kind == "Faucet":
        return [box.scaled(0.4, 1, 0.4), box.wall(Y, 1, 0.2 * box.size[Y]).scaled(0.8, 1, 0.8)]
    if kind == "ShelvingUnit":
        return _legs(box)
    return [box]


def _vessel(box: Box) -> list[Box]:
    return [box.wall(axis, sign, _SHEET) for axis, sign in (*_SIDES, (Y, -1))]


def _legs(box: Box) -> list[Box]:
    return [box.wall(X, x, _SLAB).wall(Z, z, _SLAB) for x, z in product((-1, 1), repeat=2)]


def _furniture(kind: str, box: Box, surface: float, room: Room) -> list[Box]:
    slab = box.spanning(Y, surface - _SLAB, surface)
    if kind == "Shelf":
        return [slab]
    if kind == "CounterTop":
        slabs = [slab]
        for hole in room.cut_outs(slab):
            slabs = [rest for piece in slabs for rest in piece.without(hole)]
        return slabs
    base = box.spanning(Y, box.low[Y], surface)
    parts = [base] if kind in _UPHOLSTERED else [slab, *_legs(base)]
    if kind in _WITH_BACK:
        axis, sign = room.front(box)
        parts.append(box.spanning(Y, surface, box.high[Y]).wall(axis, -sign, 0.1))
    return parts


def _opened(kind: str, box: Box, room: Room) -> list[Box]:
    axis, sign = room.front(box)
    face = box.side(axis, sign)
    if kind == "Drawer":
        return _vessel(
            box.spanning(axis, face + sign * 0.8 * box.size[axis], box.side(axis, -sign))
        )
    across = Z if axis == X else X
    walls = [side for side in (*_SIDES, (Y, -1), (Y, 1)) if side != (axis, sign)]
    door = box.wall(across, -1, 0.02).spanning(axis, face, face + sign * 0.8 * box.size[across])
    return [*(box.wall(*side, _SHEET) for side in walls), door]
