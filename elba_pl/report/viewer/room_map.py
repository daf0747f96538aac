"""A room from above, in metres: x runs to the right, and z up the page."""

from collections.abc import Callable

from msgspec import Struct

from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.box import Box, X, Z
from elba_pl.teach.lexicon import SHUT_AWAY, base_type, preposition, uncut_type, words
from elba_pl.teach.objects import SceneObject, index_by_id, parent_ids
from elba_pl.teach.pose import GRID
from elba_pl.teach.tasks import Task

Rectangle = tuple[float, float, float, float]  # least x and z, then greatest

_LEAST_AREA = 0.06  # square metres; knobs and switches would only be specks
_MARGIN = 0.2
_UNDRAWN = ("Floor", "SinkBasin", "BathtubBasin", "Curtains", "Blinds")
_DOORS = ("Cabinet", "Drawer")  # stacked under and over counters, they would hide the rest
_SHELVED = "CoffeeTable Desk DiningTable Dresser ShelvingUnit SideTable TVStand".split()
_LABELS = {
    "CounterTop": "counter",
    "CoffeeMachine": "coffee",
    "GarbageCan": "bin",
    "Television": "tv",
    "ShelvingUnit": "shelves",
    "ShowerGlass": "shower",
    "TowelHolder": "towel",
    "HandTowelHolder": "towel",
}


class Fixture(Struct):
    name: str
    label: str  # short, or nothing for a door
    area: Rectangle


class Spot(Struct):
    name: str
    place: str  # "in the fridge", or nothing
    x: float
    z: float


class RoomMap(Struct):
    bounds: Rectangle
    floor: list[tuple[float, float]]  # centres of walkable cells; drawn last, as boxes cover some
    fixtures: list[Fixture]  # in the order in which to draw them


def room_map(twin: Twin) -> RoomMap:
    floor = [(x * GRID, z * GRID) for x, z in sorted(twin.walkable | {twin.pose.cell})]
    standing = [
        obj
        for obj in twin.objects
        if not obj["pickupable"] and obj["objectType"] not in _UNDRAWN and _area(obj) >= _LEAST_AREA
    ]
    standing.sort(key=lambda obj: (obj["objectType"] not in _DOORS, -_area(obj)))
    cells = (Box.around((x, 0, z), (GRID, 0, GRID)) for x, z in floor)
    whole = Box.enclosing([*cells, *map(Box.of, standing)]).grown(_MARGIN)
    fixtures = [
        Fixture(words(obj["objectType"]), _label(obj, standing), footprint(Box.of(obj)))
        for obj in standing
    ]
    return RoomMap(footprint(whole), floor, fixtures)


def spots(twin: Twin, is_wanted: Callable[[SceneObject], bool]) -> list[Spot]:
    """Where some objects are now."""
    index = index_by_id(twin.objects)
    found = []
    for obj in index.values():
        if is_wanted(obj) and not obj["isSliced"]:
            x, _, z = Box.of(obj).centre
            x, z = twin.pose.xz if obj["isPickedUp"] else (x, z)
            name = words(base_type(obj["objectId"]))
            found.append(Spot(name, _place(obj, index), round(x, 2), round(z, 2)))
    return found


def goal_spots(twin: Twin, goal: Task) -> list[Spot]:
    """Where the objects are that a goal names, or that they will be cut from."""
    names = {name for atom in goal.atoms() for name in (atom.wanted, uncut_type(atom.wanted))}
    return spots(
        twin,
        lambda obj: not names.isdisjoint([obj["objectType"], *obj.get("simbotObjectClass", ())]),
    )


def _place(obj: SceneObject, index: dict[str, SceneObject]) -> str:
    if obj["isPickedUp"]:
        return "in hand"
    holders = [name for p in parent_ids(obj, index) if (name := base_type(p)) != "Floor"]
    holder = min(holders, key=lambda name: name not in SHUT_AWAY, default=None)
    return f"{preposition(holder)} the {words(holder)}" if holder and obj["pickupable"] else ""


def _label(obj: SceneObject, standing: list[SceneObject]) -> str:
    """A table's own shelves get none, or they would take the place of its name."""
    kind, (x, _, z) = obj["objectType"], Box.of(obj).centre
    areas = (footprint(Box.of(each)) for each in standing if each["objectType"] in _SHELVED)
    is_part = kind == "Shelf" and any(x0 < x < x1 and z0 < z < z1 for x0, z0, x1, z1 in areas)
    return "" if kind in _DOORS or is_part else _LABELS.get(kind, words(kind).split()[-1])


def _area(obj: SceneObject) -> float:
    size = Box.of(obj).size
    return size[X] * size[Z]


def footprint(box: Box) -> Rectangle:
    left, near, right, far = (round(corner[axis], 2) for corner in box for axis in (X, Z))
    return left, near, right, far
