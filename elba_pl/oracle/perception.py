"""True perception: the masks, depth and states of what is in view, and nothing else."""

import numpy as np

from elba_pl.contracts.observation import NO_INSTANCE, Percept, VisibleObject
from elba_pl.sim.backend import NO_OBJECT, Backend
from elba_pl.teach.objects import SceneObject

PERCEPT_SIZE = 128  # pixels; at arm's length one of them is as wide as a slice is thick


def true_percept(backend: Backend, size: int = PERCEPT_SIZE) -> Percept:
    """Return what the agent perceives from where it stands."""
    mask, depth = backend.render_depth(size)
    owners, objects = mask.ravel(), backend.objects
    runs = owners[np.flatnonzero(owners[1:] != owners[:-1]) + 1].tolist()
    # Numbered by first pixel, so that no number follows an object from view to view.
    seen = [owner for owner in dict.fromkeys([int(owners[0]), *runs]) if owner != NO_OBJECT]
    numbers = np.full(len(objects) + 1, NO_INSTANCE, np.int16)  # NO_OBJECT indexes the last
    numbers[seen] = range(len(seen))
    held = backend.held["objectId"] if backend.held else None
    visible = tuple(_visible(objects[owner], held) for owner in seen)
    return Percept(numbers.take(mask), depth, visible)


def _visible(obj: SceneObject, held: str | None) -> VisibleObject:
    kind = obj["objectType"]
    is_lit = kind == "StoveBurner" and obj.get("ObjectTemperature") == "Hot"
    return VisibleObject(
        kind,
        obj["isPickedUp"] or (obj["pickupable"] and held in (obj["parentReceptacles"] or ())),
        obj["isOpen"],
        obj["isToggled"] or is_lit,
        obj["isDirty"],
        obj["isCooked"],
        (obj.get("fillLiquid") or "water") if obj["isFilledWithLiquid"] else None,
    )
