"""AI2-THOR's object metadata, with TEACh's custom `simbot*` properties merged in."""

from collections.abc import Iterable, Mapping
from typing import Literal, Required, TypedDict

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
