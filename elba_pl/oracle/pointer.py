"""From an object class to a screen point, with the simulator's true instance masks."""

import numpy as np

from elba_pl.sim.backend import NO_OBJECT, Backend, Mask, Point
from elba_pl.teach.lexicon import base_type

POINTER_SIZE = 224  # fine enough for a knife or a knob, whatever the agent's frames are


def point_at_class(backend: Backend, object_class: str) -> Point | None:
    """The middle of the class's largest mask, or None if none is in view.

    A slice or a basin goes before the loaf end or the rim that shares its class.
    """
    mask = backend.render(POINTER_SIZE).mask
    areas = np.bincount(mask[mask != NO_OBJECT])
    ranks = {
        index: (obj["objectType"] != object_class, areas[index])
        for index in np.flatnonzero(areas).tolist()
        if base_type((obj := backend.objects[index])["objectId"]) == object_class
        and not obj["isPickedUp"]
    }
    return middle_of(mask, max(ranks, key=ranks.__getitem__)) if ranks else None


def middle_of(mask: Mask, index: int) -> Point | None:
    """The object's pixel nearest its centroid, which may itself lie on something else."""
    rows, columns = np.nonzero(mask == index)
    if not len(rows):
        return None
    best = np.argmin((rows - rows.mean()) ** 2 + (columns - columns.mean()) ** 2)
    return (float(columns[best]) + 0.5) / len(mask), (float(rows[best]) + 0.5) / len(mask)
