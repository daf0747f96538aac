"""From an object class to a screen point, with the simulator's true instance masks."""

from collections.abc import Sequence

import numpy as np

from elba_pl.contracts.masks import CLASS_INDEX, POINTED
from elba_pl.contracts.timeline import Frames
from elba_pl.sim.backend import NO_OBJECT, Backend, Mask, Point
from elba_pl.teach.lexicon import base_type
from elba_pl.teach.objects import SceneObject

POINTER_SIZE = 224  # fine enough for a knife or a knob, whatever the agent's frames are


def point_at_class(backend: Backend, object_class: str, size: int = POINTER_SIZE) -> Point | None:
    """The middle of the class's mask, or None if none is in view."""
    mask = backend.render(size).mask
    index = pointed(backend.objects, mask).get(object_class)
    return None if index is None else middle_of(mask, index)


def pointed(objects: Sequence[SceneObject], mask: Mask) -> dict[str, int]:
    """For each class in view, its largest instance.

    A slice or a basin goes before the loaf end or the rim that shares its class.
    """
    areas = np.bincount(mask[mask != NO_OBJECT])
    ranks = [
        (obj["objectType"] != (name := base_type(obj["objectId"])), areas[index], -index, name)
        for index in np.flatnonzero(areas).tolist()
        if not (obj := objects[index])["isPickedUp"]
    ]
    return {name: -index for _, _, index, name in sorted(ranks)}


def view_with_masks(backend: Backend, size: int) -> Frames:
    """(size, size, 4): the frame, and what `contracts.masks` describes."""
    sight, objects = backend.render(size), backend.objects
    codes = np.zeros(len(objects) + 1, np.uint8)  # NO_OBJECT indexes the last
    for index in np.flatnonzero(np.bincount(sight.mask[sight.mask != NO_OBJECT])).tolist():
        if not objects[index]["isPickedUp"]:
            codes[index] = CLASS_INDEX.get(base_type(objects[index]["objectId"]), 0)
    codes[[i for i in pointed(objects, sight.mask).values() if codes[i]]] += POINTED
    return np.dstack([sight.frame, codes[sight.mask]])


def middle_of(mask: Mask, index: int) -> Point | None:
    """The object's pixel nearest its centroid, which may itself lie on something else."""
    rows, columns = np.nonzero(mask == index)
    if not len(rows):
        return None
    best = np.argmin((rows - rows.mean()) ** 2 + (columns - columns.mean()) ** 2)
    return (float(columns[best]) + 0.5) / len(mask), (float(rows[best]) + 0.5) / len(mask)
