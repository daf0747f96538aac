"""What lies in or on what, as AI2-THOR's `parentReceptacles` tells it."""

from collections.abc import Sequence

from elba_pl.sim.twin.box import Box, X, Z
from elba_pl.teach.objects import SceneObject


def contents(holder: SceneObject, objects: Sequence[SceneObject]) -> list[SceneObject]:
    """What lies in or on an object. Of two that name each other, the wider holds the other."""

    def width(obj: SceneObject) -> float:
        size = Box.of(obj).size
        return size[X] * size[Z]

    return [
        obj
        for obj in objects
        if obj["pickupable"]
        and obj is not holder
        and holder["objectId"] in (obj["parentReceptacles"] or ())
        and (
            obj["objectId"] not in (holder["parentReceptacles"] or ()) or width(obj) < width(holder)
        )
    ]


def detach(obj: SceneObject, load: list[SceneObject], objects: Sequence[SceneObject]) -> None:
    """Lift an object, with its load, away from everything else."""
    lifted = {item["objectId"] for item in (obj, *load)}
    for other in objects:  # neighbours can be recorded as each other's parent
        if other["objectId"] not in lifted and lifted & set(other["parentReceptacles"] or ()):
            others = other["parentReceptacles"] or ()
            other["parentReceptacles"] = [p for p in others if p not in lifted]
    attach(obj, load, None)


def attach(obj: SceneObject, load: list[SceneObject], parents: list[str] | None) -> None:
    obj["parentReceptacles"] = parents
    carried = {item["objectId"] for item in load}
    for item in load:
        inner = [p for p in item["parentReceptacles"] or () if p in carried]
        item["parentReceptacles"] = [*inner, obj["objectId"], *(parents or ())]
