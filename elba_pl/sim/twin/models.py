"""The table of object types in `models.yaml`: their parts, and the colours that rooms give them."""

import colorsys
from functools import cache, lru_cache
from importlib.resources import files

import msgspec
from msgspec import Struct

from elba_pl.sim.twin.body import Form, Solid
from elba_pl.sim.twin.box import Box, Triple, X, Z
from elba_pl.storage.hashing import keyed_random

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


def modelled(kind: str, box: Box) -> list[Solid]:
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
