"""The things that invented rooms hold, as AI2-THOR metadata."""

from typing import Any, cast

from elba_pl.sim.twin.box import Box, Triple, set_box
from elba_pl.teach.lexicon import classes_of
from elba_pl.teach.objects import SceneObject

# Type → size in metres, material.
ITEMS: dict[str, tuple[Triple, str]] = {
    "Book": ((0.2, 0.05, 0.2), "Paper"),
    "Bowl": ((0.2, 0.09, 0.2), "Ceramic"),
    "Bread": ((0.24, 0.14, 0.15), "Food"),
    "Cup": ((0.1, 0.14, 0.1), "Glass"),
    "Knife": ((0.24, 0.03, 0.06), "Metal"),
    "Lettuce": ((0.18, 0.17, 0.18), "Food"),
    "Mug": ((0.12, 0.11, 0.11), "Ceramic"),
    "Newspaper": ((0.22, 0.03, 0.18), "Paper"),
    "Pillow": ((0.26, 0.12, 0.24), "Fabric"),
    "Plate": ((0.24, 0.03, 0.24), "Ceramic"),
    "RemoteControl": ((0.18, 0.04, 0.08), "Plastic"),
    "Tomato": ((0.13, 0.12, 0.13), "Food"),
}

_ABILITIES = {
    "receptacle": "ArmChair Bowl Cabinet CoffeeMachine CoffeeTable CounterTop Cup DiningTable "
    "Dresser Floor Fridge Mug Plate SideTable SinkBasin Sofa Toaster",
    "toggleable": "CoffeeMachine Faucet Toaster",
    "openable": "Cabinet Fridge",
    "canFillWithLiquid": "Bowl Cup HousePlant Mug",
    "dirtyable": "Bowl Cup Mug Plate",
    "sliceable": "Bread Lettuce Tomato",
}
_FALSE_AT_FIRST = (
    "isPickedUp moveable isToggled isOpen isFilledWithLiquid isDirty cookable isCooked isSliced "
    "breakable isBroken canBeUsedUp isUsedUp"
).split()


def make_object(kind: str, box: Box, parent: SceneObject | None = None) -> SceneObject:
    properties: dict[str, Any] = {
        "objectId": "|".join([kind, *(f"{value:+06.2f}" for value in box.centre)]),
        "objectType": kind,
        "name": kind,
        "rotation": {"x": 0.0, "y": 0.0, "z": 0.0},
        "parentReceptacles": [parent["objectId"]] if parent else None,
        "salientMaterials": [ITEMS[kind][1]] if kind in ITEMS else None,
        "ObjectTemperature": "RoomTemp",
        "pickupable": kind in ITEMS,
        "simbotObjectClass": list(classes_of(kind)),
        **{ability: kind in kinds.split() for ability, kinds in _ABILITIES.items()},
        **dict.fromkeys(_FALSE_AT_FIRST, False),
    }
    obj = cast(SceneObject, properties)
    set_box(obj, box)
    return obj
