"""The paper's oracle: it tells colours, places and ways from the room, and knows no goal."""

import math
from collections.abc import Sequence
from functools import lru_cache
from operator import itemgetter

import numpy as np
from PIL import Image

from elba_pl.contracts.questions import FACT_COST, Answer, Bearing, Question
from elba_pl.contracts.scene import Scene
from elba_pl.contracts.timeline import Frames
from elba_pl.language.questions import APPEARANCE, DIRECTION, LOCATION
from elba_pl.oracle.answerers.config import AnswererConfig, Colours
from elba_pl.sim.twin.box import Box, X, Z
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.lexicon import base_type
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import GRID, HEADINGS, Cell, Pose, steps_from

_HUE_LIMITS = {
    "red": 15,
    "orange": 42,
    "yellow": 68,
    "green": 165,
    "blue": 255,
    "purple": 295,
    "pink": 345,
}
_STEADY_HUE_LIMITS = _HUE_LIMITS | {"yellow": 60}  # lettuce lies at 60-72°
_TINT = 0.25  # the saturation that warm lamps give to white and steel
_NOISE = 0.04  # chroma below which a dark pixel's hue is rounding
_VIVID = 0.75  # saturation from which brown is orange
_BEST_LIT = 0.9  # a quantile, since the very brightest pixels are glints
_BLACK, _WHITE = 0.27, 0.55  # values of the best-lit pixels


def colour_name(pixels: Frames) -> str:
    """Name the colour of (n, 3) RGB pixels. As in the paper, shade can change the name."""
    hue, saturation, value = np.asarray(Image.fromarray(pixels[None]).convert("HSV"))[0].T / 255
    ranges = [
        ("black", value < 0.2),
        ("white", (saturation < 0.2) & (value > 0.7)),
        ("gray", saturation < 0.2),
        ("brown", (hue * 360 >= 15) & (hue * 360 < 48) & (value < 0.6)),
        *((name, hue * 360 < limit) for name, limit in _HUE_LIMITS.items()),
    ]
    red = 4  # its hues go on beyond the last limit
    first_match = np.select([covered for _, covered in ranges], range(len(ranges)), red)
    return ranges[int(np.bincount(first_match).argmax())][0]


def steady_colour_name(pixels: Frames) -> str:
    """Name the colour of (n, 3) RGB pixels, so that shade seldom changes the name.

    Shade scales the three channels alike, so pixels vote by hue and saturation alone. Only black,
    gray and white need brightness, which is read where the light is best. White that is wholly in
    deep shade has the pixels of gray, and is still called gray.
    """
    hue, saturation, value = np.asarray(Image.fromarray(pixels[None]).convert("HSV"))[0].T / 255
    is_neutral = (saturation < _TINT) | (saturation * value < _NOISE)
    if is_neutral.mean() > 0.5:
        lit = np.quantile(value[is_neutral], _BEST_LIT)
        return "black" if lit < _BLACK else "gray" if lit < _WHITE else "white"
    limits = _STEADY_HUE_LIMITS
    names = np.array([*limits, "red"])[np.digitize(hue * 360, list(limits.values()))]
    names[(names == "orange") & (saturation < _VIVID)] = "brown"
    found, votes = np.unique(names[~is_neutral], return_counts=True)
    return str(found[votes.argmax()])


_ID = itemgetter("objectId")
_COLOUR_RULES = {"paper": colour_name, "steady": steady_colour_name}


class SceneAnswerer:
    """Answers Location, Appearance and Direction, about the nearest object of the class."""

    def __init__(self, colours: Colours = AnswererConfig.colours) -> None:
        if colours not in _COLOUR_RULES:
            raise ElbaError(f"colours is {colours!r}. Give {' or '.join(_COLOUR_RULES)}.")
        self._colours = colours

    def answer(self, question: Question, scene: Scene) -> Answer | None:
        """Return the answer, or None if the room has no such object or cannot tell."""
        if question.object is None or (obj := _nearest(question.object, scene)) is None:
            return None
        text = self.describe(question.kind, question.object, obj, scene)
        return Answer(text, "scene", FACT_COST) if text else None

    def describe(self, kind: str, name: str, obj: SceneObject, scene: Scene) -> str | None:
        """Return the answer to a kind of question about one object, which it calls `name`."""
        if kind == LOCATION.name:
            if obj["isPickedUp"]:
                return LOCATION.held_answer(name)
            bearing = _bearing_of(Box.of(obj), scene.pose)
            return LOCATION.answer(name, bearing, container_of(obj, scene.objects))
        if kind == DIRECTION.name:
            way = "front" if obj["isPickedUp"] else way_to(Box.of(obj), scene.pose, scene.walkable)
            return DIRECTION.answer(way)
        if kind == APPEARANCE.name and len(pixels := scene.portrait(obj)):
            colour = _colour_of(self._colours, pixels.tobytes())
            return APPEARANCE.answer(name, colour, obj.get("salientMaterials") or [])
        return None


@lru_cache(maxsize=2048)  # previews ask about the same objects at step after step
def _colour_of(rule: str, pixels: bytes) -> str:
    return _COLOUR_RULES[rule](np.frombuffer(pixels, np.uint8).reshape(-1, 3))


def _nearest(object_class: str, scene: Scene) -> SceneObject | None:
    objects = scene.objects
    places = _places_by_class(tuple(map(_ID, objects))).get(object_class, ())
    matches = [objects[place] for place in places if not objects[place]["isSliced"]]
    if len(matches) == 1:
        return matches[0]
    return min(matches, key=lambda obj: distance_to(obj, scene.pose), default=None)


@lru_cache(maxsize=256)  # previews ask about many objects at step after step
def _places_by_class(ids: tuple[str, ...]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for place, object_id in enumerate(ids):
        places.setdefault(base_type(object_id), []).append(place)
    return places


def distance_to(obj: SceneObject, pose: Pose) -> float:
    return 0 if obj["isPickedUp"] else Box.of(obj).ground_distance(*pose.xz)


def container_of(obj: SceneObject, objects: Sequence[SceneObject]) -> str | None:
    """The widest thing that holds an object, as that is what one would look for."""
    ids = obj["parentReceptacles"] or ()
    parents = [
        o for o in objects if o["objectId"] in ids and o is not obj and o["objectType"] != "Floor"
    ]

    def prominence(parent: SceneObject) -> tuple[bool, float]:
        size = Box.of(parent).size
        return parent["openable"], math.prod((size[X], size[Z]))

    return base_type(max(parents, key=prominence)["objectId"]) if parents else None


BEARINGS: dict[Bearing, int] = {"front": 0, "left": 270, "right": 90, "behind": 180}  # from the yaw
_AS_GOOD = 0.3  # metres further from an object than the nearest cell, and still there


def _downhill(pose: Pose, steps: dict[Cell, int]) -> Bearing | None:
    """The way that shortens the path with the least turning; None at its end."""
    x, z = pose.cell
    for bearing, turn in BEARINGS.items():
        dx, dz = HEADINGS[(pose.yaw + turn) % 360]
        if steps.get((x + dx, z + dz), math.inf) < steps[pose.cell]:
            return bearing
    return None


def angle_to(box: Box, pose: Pose) -> float:
    """Degrees from straight ahead to an object's centre, from -180 on the left to 180."""
    x, z = pose.xz
    heading = math.degrees(math.atan2(box.centre[X] - x, box.centre[Z] - z))
    return math.remainder(heading - pose.yaw, 360)


def _bearing_of(box: Box, pose: Pose) -> Bearing:
    """On which side an object's centre lies."""
    angle = angle_to(box, pose)
    return min(BEARINGS, key=lambda side: abs((angle - BEARINGS[side] + 180) % 360 - 180))


def way_to(box: Box, pose: Pose, walkable: frozenset[Cell]) -> Bearing:
    """The turn that starts the shortest path to an object, or, once there, that faces it."""
    island = next(
        cells for cells in (*_islands(walkable), frozenset({pose.cell})) if pose.cell in cells
    )
    return _downhill(pose, _steps_to(box, island)) or _bearing_of(box, pose)


@lru_cache(maxsize=256)
def _islands(walkable: frozenset[Cell]) -> list[frozenset[Cell]]:
    islands = []
    rest = set(walkable)
    while rest:
        islands.append(frozenset(steps_from([rest.pop()], walkable)))
        rest -= islands[-1]
    return islands


@lru_cache(maxsize=1024)
def _steps_to(box: Box, island: frozenset[Cell]) -> dict[Cell, int]:
    gaps = {(x, z): box.ground_distance(x * GRID, z * GRID) for x, z in island}
    limit = min(gaps.values()) + _AS_GOOD
    return steps_from([cell for cell, gap in gaps.items() if gap <= limit], island)
