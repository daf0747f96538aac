"""What is seen with the simulator's true masks: where to click, classes, depth and states."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from elba_pl.contracts.observation import NO_INSTANCE, POINTED, Observation, Percept, VisibleObject
from elba_pl.sim.backend import NO_OBJECT, Backend, Mask, Point
from elba_pl.teach.lexicon import CLASS_INDEX, base_type
from elba_pl.teach.objects import SceneObject, is_lit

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
    return {name: index for index, name in _in_view(objects, mask)}


def _in_view(objects: Sequence[SceneObject], mask: Mask) -> list[tuple[int, str]]:
    """Indices and classes, the one to point at last among its class."""
    areas = np.bincount(mask.ravel() - NO_OBJECT)[1:]
    seen = np.flatnonzero(areas)
    ranks = [
        (obj["objectType"] != (name := base_type(obj["objectId"])), area, -index, name)
        for index, area in zip(seen.tolist(), areas[seen].tolist(), strict=True)
        if not (obj := objects[index])["isPickedUp"]
    ]
    return [(-index, name) for _, _, index, name in sorted(ranks)]


def observe_with_masks(backend: Backend, size: int) -> Observation:
    """Return the frame, (size, size, 3), with the masks that `point_at_class` clicks by."""
    sight, objects = backend.render(size), backend.objects
    codes, marked = np.zeros(len(objects) + 1, np.uint8), {0}  # NO_OBJECT indexes the last
    for index, name in reversed(_in_view(objects, sight.mask)):
        code = CLASS_INDEX.get(name, 0)
        codes[index] = code if code in marked else code + POINTED
        marked.add(code)
    return Observation(sight.frame, codes.take(sight.mask))


def class_map(backend: Backend, size: int, cell: int) -> NDArray[np.uint8]:
    """Return the class of each square of `cell` pixels: that of the smallest object in it."""
    mask, objects = backend.render(size).mask - NO_OBJECT, backend.objects
    ranks = np.bincount(mask.ravel()) * 256
    ranks[0] = mask.size * 256
    for index in np.flatnonzero(ranks[1:]).tolist():
        if not objects[index]["isPickedUp"]:
            ranks[index + 1] += CLASS_INDEX.get(base_type(objects[index]["objectId"]), 0)
    squares = ranks[mask].reshape(size // cell, cell, size // cell, cell)
    return squares.min((1, 3)).astype(np.uint8)


def middle_of(mask: Mask, index: int) -> Point | None:
    """The object's pixel nearest its centroid, which may itself lie on something else."""
    rows, columns = np.nonzero(mask == index)
    if not len(rows):
        return None
    best = np.argmin((rows - rows.mean()) ** 2 + (columns - columns.mean()) ** 2)
    return (float(columns[best]) + 0.5) / len(mask), (float(rows[best]) + 0.5) / len(mask)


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
    return VisibleObject(
        obj["objectType"],
        obj["isPickedUp"] or (obj["pickupable"] and held in (obj["parentReceptacles"] or ())),
        obj["isOpen"],
        obj["isToggled"] or is_lit(obj),
        obj["isDirty"],
        obj["isCooked"],
        (obj.get("fillLiquid") or "water") if obj["isFilledWithLiquid"] else None,
    )
