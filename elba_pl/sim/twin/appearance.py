"""How an object and its state look: coloured parts for the ray caster."""

import colorsys
import zlib
from functools import cache

import numpy as np
from numpy.typing import NDArray

from elba_pl.sim.twin.box import Box, Triple, Y
from elba_pl.sim.twin.room import Room
from elba_pl.sim.twin.shapes import SHUT_AWAY, VESSELS, solids
from elba_pl.teach.lexicon import uncut_type
from elba_pl.teach.objects import SceneObject

# One row a box: low corner, high corner, RGB, whether it is stained, and its object's index.
Parts = NDArray[np.float32]
PART_COLUMNS = 11
OWNER = 10

_COLOURS: dict[str, Triple] = {
    "Apple": (150, 200, 40), "Bread": (200, 150, 80), "Cabinet": (140, 95, 55),
    "CoffeeMachine": (45, 45, 70), "CounterTop": (175, 180, 190), "DiningTable": (115, 70, 50),
    "Drawer": (175, 125, 70), "Egg": (250, 240, 215), "Faucet": (120, 150, 165),
    "Floor": (120, 112, 100), "Fridge": (215, 230, 235), "HousePlant": (30, 130, 50),
    "Knife": (90, 220, 230), "Lettuce": (90, 215, 100), "Microwave": (80, 85, 90),
    "Mug": (225, 70, 190), "Plate": (250, 250, 250), "Potato": (170, 130, 30),
    "Sink": (130, 140, 150), "SinkBasin": (95, 110, 130), "StoveBurner": (30, 30, 30),
    "Tomato": (225, 35, 30), "Window": (175, 215, 245),
}  # fmt: skip
_LIQUIDS: dict[str, Triple] = {"water": (40, 110, 255), "coffee": (60, 30, 10)}
_GLOW, _FLAME, _CHAR, _PALE = (255, 240, 60), (255, 70, 0), (60, 25, 5), (255, 255, 255)


@cache
def type_colour(object_type: str) -> Triple:
    """A fixed colour for each type; slices are paler than their source."""
    if (source := uncut_type(object_type)) != object_type:
        return _blend(type_colour(source), _PALE, 0.35)
    if object_type in _COLOURS:
        return _COLOURS[object_type]
    hue, saturation, value, _ = zlib.crc32(object_type.encode()).to_bytes(4)
    r, g, b = colorsys.hsv_to_rgb(hue / 255, 0.35 + saturation / 500, 0.5 + value / 600)
    return 255 * r, 255 * g, 255 * b


def parts_of(obj: SceneObject, index: int, room: Room) -> Parts:
    colour = _state_colour(obj)
    rows = [(*box.low, *box.high, *colour, obj["isDirty"], index) for box in solids(obj, room)]
    if obj["isFilledWithLiquid"] and obj["objectType"] in VESSELS:
        box = Box.of(obj)
        liquid = box.spanning(Y, box.low[Y], box.low[Y] + 0.3 * box.size[Y]).scaled(0.95, 1, 0.95)
        rows.append((*liquid.low, *liquid.high, *_liquid_colour(obj), False, index))
    return np.array(rows, dtype=np.float32).reshape(-1, PART_COLUMNS)


def _state_colour(obj: SceneObject) -> Triple:
    kind = obj["objectType"]
    colour = type_colour(kind)
    tints = (
        (obj["isOpen"] and kind not in SHUT_AWAY, _PALE, 0.4),  # the others change shape
        (obj["isCooked"], _CHAR, 0.55),
        (obj["isFilledWithLiquid"], _liquid_colour(obj), 0.35),
        (obj["isToggled"], _GLOW, 0.55),
        (kind == "StoveBurner" and obj.get("ObjectTemperature") == "Hot", _FLAME, 0.8),
    )
    for applies, tint, share in tints:
        if applies:
            colour = _blend(colour, tint, share)
    return colour


def _liquid_colour(obj: SceneObject) -> Triple:
    return _LIQUIDS[obj.get("fillLiquid") or "water"]


def _blend(colour: Triple, tint: Triple, share: float) -> Triple:
    r, g, b = (c + (t - c) * share for c, t in zip(colour, tint, strict=True))
    return r, g, b
