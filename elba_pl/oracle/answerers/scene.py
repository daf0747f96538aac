"""The paper's oracle: it answers from the room, and knows nothing of the goal."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from operator import itemgetter

import numpy as np

from elba_pl.contracts.questions import Answer, Question
from elba_pl.contracts.scene import Scene
from elba_pl.contracts.timeline import Frames
from elba_pl.language.questions import APPEARANCE, DIRECTION, LOCATION
from elba_pl.oracle.answerers.colour import colour_name, steady_colour_name
from elba_pl.oracle.answerers.config import AnswererConfig, Colours
from elba_pl.oracle.navigation import bearing_of, way_to
from elba_pl.sim.twin.box import Box, X, Z
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.lexicon import base_type
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.pose import Pose

_ID = itemgetter("objectId")
_COLOUR_RULES = {"paper": colour_name, "steady": steady_colour_name}


class SceneAnswerer:
    """Answers Location, Appearance and Direction, about the nearest object of the class."""

    def __init__(self, colours: Colours = AnswererConfig.colours) -> None:
        if colours not in _COLOUR_RULES:
            raise ElbaError(f"colours is {colours!r}. Give {' or '.join(_COLOUR_RULES)}.")
        self._name_colour = partial(_colour_of, colours)

    def answer(self, question: Question, scene: Scene) -> Answer | None:
        """Return the answer, or None if the room has no such object or cannot tell."""
        if question.object is None:
            return None
        obj = _nearest(question.object, scene)
        if obj is None:
            return None
        text = self.describe(question.kind, question.object, obj, scene)
        return Answer(text, "scene") if text else None

    def describe(self, kind: str, name: str, obj: SceneObject, scene: Scene) -> str | None:
        """Return the answer to a kind of question about one object, which it calls `name`."""
        return _describe(kind, name, obj, scene, self._name_colour)


def _colour_of(rule: str, pixels: Frames) -> str:
    return _colour_of_bytes(rule, pixels.tobytes())


@lru_cache(maxsize=2048)  # previews ask about the same objects at step after step
def _colour_of_bytes(rule: str, pixels: bytes) -> str:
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


def _describe(
    kind: str,
    name: str,
    obj: SceneObject,
    scene: Scene,
    name_colour: Callable[[Frames], str],
) -> str | None:
    if kind == LOCATION.name:
        if obj["isPickedUp"]:
            return LOCATION.held_answer(name)
        bearing = bearing_of(Box.of(obj), scene.pose)
        return LOCATION.answer(name, bearing, container_of(obj, scene.objects))
    if kind == DIRECTION.name:
        way = "front" if obj["isPickedUp"] else way_to(Box.of(obj), scene.pose, scene.walkable)
        return DIRECTION.answer(way)
    if kind == APPEARANCE.name:
        pixels = scene.portrait(obj)
        if not len(pixels):
            return None
        return APPEARANCE.answer(name, name_colour(pixels), obj.get("salientMaterials") or [])
    return None


def container_of(obj: SceneObject, objects: Sequence[SceneObject]) -> str | None:
    """The widest thing that holds an object, as that is what one would look for."""
    ids = obj["parentReceptacles"] or ()
    parents = [
        o for o in objects if o["objectId"] in ids and o is not obj and o["objectType"] != "Floor"
    ]
    if not parents:
        return None

    def prominence(parent: SceneObject) -> tuple[bool, float]:
        size = Box.of(parent).size
        return parent["openable"], math.prod((size[X], size[Z]))

    return base_type(max(parents, key=prominence)["objectId"])
