"""The state rules that TEACh applies after every interaction attempt."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from elba_pl.sim.backend import Backend
from elba_pl.teach.objects import SceneObject, index_by_id, parent_ids, xyz


class Before(NamedTuple):
    """Which objects were filled or cooked just before an interaction."""

    filled: frozenset[str]
    cooked: frozenset[str]

    @classmethod
    def of(cls, objects: Sequence[SceneObject]) -> "Before":
        return cls(
            frozenset(obj["objectId"] for obj in objects if obj["isFilledWithLiquid"]),
            frozenset(obj["objectId"] for obj in objects if obj["isCooked"]),
        )


def is_basin(obj: SceneObject) -> bool:
    return "Sink" in obj["objectType"] or "Bathtub" in obj["objectType"]


def is_running(obj: SceneObject, object_type: str) -> bool:
    return obj["objectType"] == object_type and obj["isToggled"]


def is_heating(obj: SceneObject) -> bool:
    is_lit = obj["objectType"] == "StoveBurner" and obj.get("ObjectTemperature") == "Hot"
    return is_lit or is_running(obj, "Microwave")


def apply_rules(backend: Backend, before: Before) -> None:
    index = index_by_id(backend.objects)
    faucets = [obj for obj in backend.objects if obj["objectType"] == "Faucet"]
    affected = [
        (obj, [index[p] for p in parent_ids(obj, index) if p in index])
        for obj in backend.objects
        if obj["dirtyable"] or obj["canFillWithLiquid"] or obj["cookable"]
    ]
    # Sinks go first for all objects: boiling depends on the parent's water.
    for obj, parents in affected:
        if any(is_basin(parent) and _tap_runs(parent, faucets) for parent in parents):
            _rinse(backend, obj)
    for obj, parents in affected:
        newly_filled = obj["isFilledWithLiquid"] and obj["objectId"] not in before.filled
        if newly_filled and any(is_running(parent, "CoffeeMachine") for parent in parents):
            obj["simbotIsFilledWithCoffee"] = True
        if obj["isCooked"] or (obj["cookable"] and any(map(is_heating, parents))):
            obj["simbotIsCooked"] = True
        newly_cooked = obj["isCooked"] and obj["objectId"] not in before.cooked
        if newly_cooked and any(map(_holds_water, parents)):
            obj["simbotIsBoiled"] = True


def _tap_runs(basin: SceneObject, faucets: list[SceneObject]) -> bool:
    def distance(faucet: SceneObject) -> float:
        return math.dist(xyz(faucet["position"]), xyz(basin["position"]))

    return bool(faucets) and min(faucets, key=distance)["isToggled"]


def _rinse(backend: Backend, obj: SceneObject) -> None:
    if obj["isDirty"]:
        backend.clean(obj)
    if obj["canFillWithLiquid"]:
        backend.set_liquid(obj, "water")
        obj["simbotIsFilledWithWater"] = 1


def _holds_water(obj: SceneObject) -> bool:
    return obj["isFilledWithLiquid"] or bool(obj.get("simbotIsFilledWithWater"))
