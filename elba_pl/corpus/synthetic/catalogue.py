"""The things that invented rooms hold, as AI2-THOR metadata."""

from typing import Any, cast

from elba_pl.sim.twin.box import Box, Triple, vector
from elba_pl.teach.lexicon import classes_of
from elba_pl.teach.objects import SceneObject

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
