"""How an object and its state look: coloured parts for the ray caster."""

from functools import partial

from elba_pl.sim.backend import NO_OBJECT
from elba_pl.sim.twin.body import Body
from elba_pl.sim.twin.box import Triple
from elba_pl.sim.twin.models import paint, room_colour
from elba_pl.sim.twin.room import Room
from elba_pl.sim.twin.shapes import solids
from elba_pl.sim.twin.solids import EDGED, PLAIN, STAINED, Parts, parts_table
from elba_pl.sim.twin.structure import ROOM_FRAME, structure
from elba_pl.teach.lexicon import SHUT_AWAY, uncut_type
from elba_pl.teach.objects import SceneObject

_LIQUIDS: dict[str, Triple] = {"water": (40, 110, 255), "coffee": (60, 30, 10)}
_GLOW, _FLAME, _CHAR, _PALE = (255, 240, 60), (255, 70, 0), (60, 25, 5), (255, 255, 255)


def parts_of(obj: SceneObject, index: int, room: Room) -> Parts:
    body = Body.of(obj)
    colour = partial(_colour, obj, room.name)
    finish = STAINED if obj["isDirty"] else PLAIN if obj["objectType"] == "CounterTop" else EDGED
    return parts_table(solids(obj, body, room), body, colour, finish, index)


def structure_parts(room: Room) -> Parts:
    """Walls and built-in furniture, which are no objects. Their paints are types."""
    colour = partial(room_colour, room=room.name)
    return parts_table(structure(room), ROOM_FRAME, colour, PLAIN, NO_OBJECT)


def _colour(obj: SceneObject, room: str, name: str) -> Triple:
    kind, liquid = obj["objectType"], _LIQUIDS[obj.get("fillLiquid") or "water"]
    if name == "liquid":
        return liquid
    if name == "lamp" and obj["isToggled"]:
        return _GLOW
    colour = room_colour(kind, room) if name == "main" else paint(name)
    tints = (
        (uncut_type(kind) != kind, _PALE, 0.3),
        (obj["isOpen"] and kind not in SHUT_AWAY, _PALE, 0.4),  # the others change shape
        (obj["isCooked"], _CHAR, 0.55),
        (obj["isFilledWithLiquid"], liquid, 0.3),
        (obj["isToggled"], _GLOW, 0.7 if kind == "StoveKnob" else 0.35),
        (kind == "StoveBurner" and obj.get("ObjectTemperature") == "Hot", _FLAME, 0.8),
    )
    for applies, tint, share in tints:
        if applies:
            r, g, b = (c + (t - c) * share for c, t in zip(colour, tint, strict=True))
            colour = r, g, b
    return colour
