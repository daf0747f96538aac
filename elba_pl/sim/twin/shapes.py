"""How each type of object looks: the solids that stand for it in its own frame, and their colours.

Simple types are in `models.yaml`. The rest are built from the room, as a box is often mostly air.
"""

import colorsys
from functools import cache, lru_cache
from importlib.resources import files
from itertools import product

import msgspec
from msgspec import Struct

from elba_pl.sim.twin.body import UNTURNED, Body, Form, Solid, triple
from elba_pl.sim.twin.box import SIDES, Box, Triple, X, Y, Z
from elba_pl.sim.twin.room import SURFACES, Room
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.lexicon import SHUT_AWAY
from elba_pl.teach.objects import SceneObject

_VARIATION = 14  # of each channel, around a paint


class _Part(Struct, array_like=True):
    form: str
    x0: float
    x1: float
    y0: float
    y1: float
    z0: float
    z1: float
    paint: str = "main"


class _Model(Struct):
    colours: list[str] = []
    like: str | None = None
    parts: list[_Part] = []
    long: bool = False


class _Table(Struct):
    paints: dict[str, Triple]
    palettes: dict[str, list[str]]
    types: dict[str, _Model]


@cache
def _table() -> _Table:
    return msgspec.yaml.decode(files(__package__).joinpath("models.yaml").read_text(), type=_Table)


def _modelled(kind: str, box: Box) -> list[Solid]:
    """A type's parts, stretched over a box."""
    model = _table().types.get(kind, _Model())
    crosswise = model.long and box.size[X] > box.size[Z]
    solids = []
    for p in model.parts:
        low, high, form = (p.x0, p.y0, p.z0), (p.x1, p.y1, p.z1), Form[p.form.upper()]
        if crosswise:
            low, high, form = low[::-1], high[::-1], Form.BOX if form == Form.DISC else form
        solids.append(Solid(box.part(low, high), form, p.paint))
    return solids or [Solid(box)]


def paint(name: str) -> Triple:
    return _table().paints[name]


@lru_cache(maxsize=8192)
def room_colour(kind: str, room: str) -> Triple:
    """A type's main colour: the same throughout a room, and another in the next."""
    table = _table()
    model = table.types.get(kind, _Model())
    if model.like:
        return room_colour(model.like, room)
    rng = keyed_random("colour", room, kind)
    if model.colours:
        choice = rng.choice(model.colours)
        base = paint(rng.choice(table.palettes.get(choice, [choice])))
    else:
        red, green, blue = colorsys.hsv_to_rgb(keyed_random("hue", kind).random(), 0.45, 180)
        base = red, green, blue
    r, g, b = (min(max(c + rng.uniform(-_VARIATION, _VARIATION), 0), 255) for c in base)
    return r, g, b


# Round dishes: the form of the wall, and the most that it rises for each metre across.
DISHES = {
    "Bowl": (Form.BOWL, 0.5), "Cup": (Form.TUBE, 2.0), "Mug": (Form.TUBE, 1.2),
    "Pan": (Form.TUBE, 0.2), "Plate": (Form.TUBE, 0.08), "Pot": (Form.TUBE, 0.45),
}  # fmt: skip
_BINS = frozenset({"Box", "GarbageCan", "LaundryHamper"})
_UPHOLSTERED = frozenset({"ArmChair", "Bed", "DogBed", "Ottoman", "Sofa", "Toilet"})
_WITH_BACK = frozenset({"ArmChair", "Chair", "Sofa", "Toilet"})
_SHEET = 0.008
_SLAB = 0.04


def solids(obj: SceneObject, body: Body, room: Room) -> list[Solid]:
    box, kind = body.box, obj["objectType"]
    to_own = triple(-body.origin)  # for what keeps the room's axes
    if kind == "Floor":
        return [Solid(room.floor.shifted(to_own))]
    if kind == "CounterTop":
        return [Solid(_slab(top, top.high[Y]).shifted(to_own)) for top in room.worktop(obj)]
    if kind in SURFACES:
        return _furniture(kind, body, room.resting_height(obj) + to_own[Y], room)
    if kind in SHUT_AWAY:
        if kind == "Cabinet":
            box = room.below_basins(Box.of(obj)).shifted(to_own)
        return _container(obj, box, room)
    if kind in DISHES:
        return _dish(obj, box)
    if kind.endswith("Basin"):  # the walls above are the sink's or the tub's
        return _bin(box.wall(Y, -1, 0.3 * box.size[Y]))
    if kind in _BINS:
        return _bin(box)
    if kind in ("Sink", "Bathtub"):
        return _rim(obj, body, room)
    if kind == "StoveBurner":
        return [Solid(_slab(box, room.resting_height(obj) + to_own[Y]), Form.DRUM)]
    if kind == "CoffeeMachine":
        return _coffee_machine(body, room.resting_height(obj) + to_own[Y], room)
    if kind == "Faucet":
        return _faucet(obj, body, room)
    if kind == "Window":  # its box takes in the sill and the recess
        axis, sign = room.front(body, [s for s in SIDES if box.size[s[0]] == min(box.size[::2])])
        return [Solid(box.wall(axis, -sign, 0.5 * box.size[axis]))]
    if kind == "ShelvingUnit":
        return _legs(box)
    return _modelled(kind, box)


def well(box: Box) -> Box:
    """A dish without its handles: the widest circle about its origin."""
    radius = max(min(abs(box.side(*side)) for side in SIDES), 0.4 * min(box.size[::2]))
    return box.spanning(X, -radius, radius).spanning(Z, -radius, radius)


def _dish(obj: SceneObject, box: Box) -> list[Solid]:
    form, rise = DISHES[obj["objectType"]]
    wall = well(box)
    wall = wall.wall(Y, -1, min(wall.size[Y], rise * wall.size[X]))
    foot = wall.wall(Y, -1, 0.013).scaled(*((0.4, 1, 0.4) if form == Form.BOWL else (1, 1, 1)))
    parts = [Solid(wall, form), Solid(foot, Form.DRUM)]
    for axis, sign in SIDES:
        if sign * (box.side(axis, sign) - wall.side(axis, sign)) > 0.02:
            handle = wall.part((0, 0.45, 0), (1, 0.85, 1)).spanning(X + Z - axis, -0.012, 0.012)
            parts.append(Solid(handle.spanning(axis, wall.side(axis, sign), box.side(axis, sign))))
    if obj["isFilledWithLiquid"]:
        inset = 0.2 if form == Form.BOWL else 0.02
        level = wall.part((inset, 0.2, inset), (1 - inset, 0.3, 1 - inset))
        parts.append(Solid(level, Form.DRUM, "liquid"))
    return parts


def _bin(box: Box) -> list[Solid]:
    return [Solid(box.wall(*side, _SHEET)) for side in (*SIDES, (Y, -1))]


def _rim(obj: SceneObject, body: Body, room: Room) -> list[Solid]:
    """A sink or a tub around its basin, which is a separate object."""
    box = Box.of(obj)
    basins = [Box.of(basin) for basin in room.of_type(obj["objectType"] + "Basin")]
    if not (basins := [basin for basin in basins if box.shares_ground(basin)]):
        return _bin(body.box)
    basin = Box.enclosing(basins)
    box = box.spanning(Y, basin.low[Y] - 0.02, min(box.high[Y], basin.high[Y] + 0.02))
    # Twice as wide as its basin, it has a second bowl, which is no object.
    hole = Box.enclosing([basin, box.grown(-0.07)])
    parts = [*box.without(hole), box.wall(Y, -1, _SHEET)]
    return [Solid(part.shifted(triple(-body.origin))) for part in parts]


def _slab(box: Box, surface: float) -> Box:
    """A little below the surface, which is known to a centimetre, so that it hides nothing flat."""
    return box.spanning(Y, surface - _SLAB, surface - 0.006)


def _legs(box: Box) -> list[Solid]:
    return [Solid(box.wall(X, x, _SLAB).wall(Z, z, _SLAB)) for x, z in product((-1, 1), repeat=2)]


def _furniture(kind: str, body: Body, surface: float, room: Room) -> list[Solid]:
    box = body.box
    slab = Solid(_slab(box, surface))
    if kind == "Shelf":
        return [slab]
    base = box.spanning(Y, box.low[Y], slab.box.high[Y])
    parts = [Solid(base)] if kind in _UPHOLSTERED else [slab, *_legs(base)]
    if kind in _WITH_BACK:
        axis, sign = room.front(body) if body.turn is UNTURNED else (Z, 1)
        thickness = 0.15 if kind in _UPHOLSTERED else _SLAB
        parts.append(Solid(box.spanning(Y, surface, box.high[Y]).wall(axis, -sign, thickness)))
    return parts


def _container(obj: SceneObject, box: Box, room: Room) -> list[Solid]:
    kind, door = obj["objectType"], room.door(obj)
    axis, sign = door.front
    if not obj["isOpen"]:
        face = box.side(axis, sign)
        skin = box.spanning(axis, face, face + sign * 0.004)
        if kind == "Microwave":
            return [Solid(box), Solid(_patch(skin, door.across, 0.5, 0.7, 0.65), paint="lamp")]
        along = 0.5 + (0 if len(door.hinges) != 1 else -0.38 * door.hinges[0])
        width, height = (0.03, 0.25) if door.hinges else (0.4, 0.12)
        return [Solid(box), Solid(_patch(skin, door.across, along, width, height), paint="gray")]
    if kind == "Drawer":
        return _bin(Box.enclosing([box, door.swept(box)]))
    # The box takes in the shut door and its handle.
    share = {"Fridge": 0.85, "Microwave": 0.82}.get(kind, 1.0)
    carcass = box.wall(axis, -sign, share * box.size[axis])
    sides = [side for side in (*SIDES, (Y, -1), (Y, 1)) if side != door.front]
    walls = [carcass.wall(*side, _SHEET) for side in sides]
    inside = box.wall(axis, -sign, (0.55 if kind == "Fridge" else 0.95 * share) * box.size[axis])
    heights = room.shelf_heights(obj)
    shelves = [inside.spanning(Y, height - 0.015, height - 0.006) for height in heights]
    if kind != "Cabinet":  # insulation
        walls.append(box.wall(axis, -sign, (0.22 if kind == "Fridge" else 0.1) * box.size[axis]))
    if kind == "Microwave":  # the works
        walls.append(carcass.wall(door.across, -door.hinges[0], 0.25 * box.size[door.across]))
    leaves = [
        leaf.spanning(axis, carcass.side(axis, sign), leaf.side(axis, sign))
        for leaf in door.leaves(kind, box)
    ]
    return [Solid(part) for part in (*walls, *shelves, *leaves)]


def _patch(skin: Box, across: int, middle: float, width: float, height: float) -> Box:
    """A handle or a window on a front, in shares of it."""
    start, size = skin.low[across], skin.size[across]
    ends = (start + (middle - width / 2) * size, start + (middle + width / 2) * size)
    return skin.spanning(across, *ends).scaled(1, height, 1)


def _coffee_machine(body: Body, tray: float, room: Room) -> list[Solid]:
    box = body.box
    axis, sign = room.front(body) if body.turn is UNTURNED else (Z, 1)
    tower = box.wall(axis, -sign, 0.55 * box.size[axis])
    head = box.wall(axis, -sign, 0.65 * box.size[axis]).part((0.2, 0.7, 0.2), (0.8, 0.9, 0.8))
    return [Solid(box.spanning(Y, box.low[Y], tray)), Solid(tower), Solid(head, paint="lamp")]


def _faucet(obj: SceneObject, body: Body, room: Room) -> list[Solid]:
    box = body.box
    axis, sign = room.front(body)
    back = 0.55 * box.size[axis]
    blade = box.scaled(*((1, 1, 0.5) if axis == X else (0.5, 1, 1)))
    parts = [
        Solid(blade.wall(axis, -sign, back)),
        Solid(blade.wall(Y, 1, 0.4 * box.size[Y])),
        Solid(box.wall(axis, -sign, back).wall(Y, -1, 0.35 * box.size[Y])),
    ]
    if obj["isToggled"]:
        stream = blade.wall(axis, sign, 0.04).spanning(Y, box.low[Y] - 0.15, box.high[Y] - 0.02)
        parts.append(
            Solid(Box.around(stream.centre, (0.015, stream.size[Y], 0.015)), Form.DRUM, "liquid")
        )
    return parts
