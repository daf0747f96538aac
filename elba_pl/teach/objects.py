"""AI2-THOR's object metadata, with TEACh's custom `simbot*` properties merged in."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from typing import Literal, Required, TypedDict

from elba_pl.teach.lexicon import classes_of, uncut_type

GOAL_PROPERTIES = (
    "objectType", "isToggled", "isBroken", "isFilledWithLiquid", "isDirty", "isUsedUp", "isCooked",
    "isOpen", "isPickedUp", "simbotPickedUp", "simbotLastParentReceptacle", "simbotIsCooked",
    "simbotIsBoiled", "simbotIsFilledWithWater", "simbotIsFilledWithCoffee",
)  # fmt: skip


class Vector(TypedDict):
    x: float
    y: float
    z: float


class BoundingBox(TypedDict):
    center: Vector
    size: Vector


class OrientedBox(TypedDict):
    cornerPoints: list[tuple[float, float, float]] | None


class SceneObject(TypedDict, total=False):
    """The properties that goals, rules and the twin read. Absent is not the same as false."""

    objectId: Required[str]
    objectType: Required[str]
    name: Required[str]
    position: Required[Vector]
    rotation: Vector
    axisAlignedBoundingBox: Required[BoundingBox]
    objectOrientedBoundingBox: OrientedBox | None
    parentReceptacles: Required[list[str] | None]
    salientMaterials: list[str] | None
    ObjectTemperature: Literal["Hot", "Cold", "RoomTemp"]
    receptacle: Required[bool]
    pickupable: Required[bool]
    isPickedUp: Required[bool]
    moveable: bool
    toggleable: Required[bool]
    isToggled: Required[bool]
    openable: Required[bool]
    isOpen: Required[bool]
    canFillWithLiquid: Required[bool]
    isFilledWithLiquid: Required[bool]
    fillLiquid: str | None
    dirtyable: Required[bool]
    isDirty: Required[bool]
    cookable: Required[bool]
    isCooked: Required[bool]
    sliceable: Required[bool]
    isSliced: Required[bool]
    isBroken: bool
    isUsedUp: bool
    simbotObjectClass: list[str]
    simbotPickedUp: int | bool
    simbotLastParentReceptacle: str | None
    simbotIsCooked: int | bool
    simbotIsBoiled: int | bool
    simbotIsFilledWithWater: int | bool
    simbotIsFilledWithCoffee: int | bool


def xyz(vector: Vector) -> tuple[float, float, float]:
    return vector["x"], vector["y"], vector["z"]


def index_by_id(objects: Iterable[SceneObject]) -> dict[str, SceneObject]:
    """Objects by id. A few games list an id twice; the first copy stands for both."""
    index: dict[str, SceneObject] = {}
    for obj in objects:
        index.setdefault(obj["objectId"], obj)
    return index


def is_lit(obj: SceneObject) -> bool:
    """Return whether this is a burner with a flame. Only its knob is ever toggled."""
    return obj["objectType"] == "StoveBurner" and obj.get("ObjectTemperature") == "Hot"


def lasting_name(obj: SceneObject) -> str:
    """What an object is called in every game of its room. Copies of an item share it."""
    return obj["name"].partition("(")[0] if obj["pickupable"] else obj["objectId"]


def parent_ids(obj: SceneObject, index: Mapping[str, SceneObject]) -> list[str]:
    """What an object is in or on: AI2-THOR's list, else the chain of last placements."""
    chain: list[str] = []
    current = obj
    while (native := current.get("parentReceptacles")) is None:
        last = current.get("simbotLastParentReceptacle")
        if last is None or last == obj["objectId"] or last in chain or last not in index:
            return chain
        chain.append(last)
        current = index[last]
    return chain + native


SLICEABLE = frozenset({"Apple", "Bread", "Egg", "Lettuce", "Potato", "Tomato"})
PIECE_OF = {kind: kind + ("Cracked" if kind == "Egg" else "Sliced") for kind in sorted(SLICEABLE)}
PICKUPABLE = frozenset(
    """AlarmClock AluminumFoil BaseballBat BasketBall Book Boots Bottle Bowl Box ButterKnife CD
    Candle CellPhone Cloth CreditCard Cup DishSponge Dumbbell Footstool Fork HandTowel Kettle
    KeyChain Knife Ladle Laptop Mug Newspaper Pan PaperTowelRoll Pen Pencil PepperShaker Pillow
    Plate Plunger Pot RemoteControl SaltShaker ScrubBrush SoapBar SoapBottle Spatula Spoon
    SprayBottle Statue TableTopDecor TeddyBear TennisRacket TissueBox ToiletPaper Towel Vase Watch
    WateringCan WineBottle""".split()
).union(SLICEABLE, PIECE_OF.values())
COOKABLE = frozenset({"BreadSliced", "EggCracked", "Potato", "PotatoSliced"})
FILLABLE = frozenset("Bottle Bowl Cup Kettle Mug Pot WateringCan WineBottle".split())
DISHES = frozenset({"Bowl", "Box", "Cup", "Mug", "Pan", "Plate", "Pot"})  # they carry their load
BASINS = frozenset({"BathtubBasin", "SinkBasin", "Bathtub", "Sink"})
# They hold one thing, of these types, at a fixed place.
SEATS = {"Toaster": ("BreadSliced",), "CoffeeMachine": ("Mug",), "StoveBurner": ("Pot", "Pan")}
# Open furniture on which anything may be set down, the roomiest first.
SURFACES = tuple(
    """CounterTop DiningTable Bed Sofa Desk CoffeeTable Dresser SideTable TVStand Ottoman ArmChair
    Shelf Chair Stool Toilet""".split()
)
RECEPTACLES = frozenset(
    """Cabinet CoffeeMachine DogBed Drawer Floor Footstool Fridge GarbageCan HandTowelHolder
    LaundryHamper Microwave Safe StoveBurner Toaster ToiletPaperHanger TowelHolder""".split()
).union(DISHES, BASINS, SURFACES)


def is_piece(object_type: str) -> bool:
    """Return whether this is the type of a slice or a cracked egg."""
    return object_type != uncut_type(object_type)


@cache
def is_a(object_type: str, wanted: str) -> bool:
    """Return whether a type counts as a wanted type or class, such as `Fork` as `Silverware`."""
    return wanted in classes_of(object_type)


def is_among(name: str, kinds: Collection[str]) -> bool:
    """Return whether a type or class covers any of these types."""
    return any(is_a(kind, name) for kind in kinds)
