"""EDH goals: the changes between two worlds, and the task that they define."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from elba_pl.teach.instance import Changes
from elba_pl.teach.lexicon import base_type, exact_type, source_id
from elba_pl.teach.objects import GOAL_PROPERTIES, SceneObject, index_by_id
from elba_pl.teach.tasks import Component, Task

# A change does not count beside one of these, which implies it.
_HIDDEN_BY = {
    "isPickedUp": ("simbotPickedUp",),
    "isCooked": ("simbotIsCooked", "simbotIsBoiled"),
    "simbotIsCooked": ("simbotIsBoiled",),
    "isFilledWithLiquid": ("simbotIsFilledWithWater", "simbotIsFilledWithCoffee"),
}


def edh_task(state_changes: Changes) -> Task:
    """One counted component for each (type, property, value) among the changes."""
    groups: Counter[tuple[str, str, Any, type]] = Counter(
        (exact_type(object_id), name, value, type(value))  # `true` and `1` stay apart
        for object_id, changes in state_changes.items()
        for name, value in changes.items()
        if name in GOAL_PROPERTIES and changes.keys().isdisjoint(_HIDDEN_BY.get(name, ()))
    )
    components = {}
    for number, ((object_type, name, value, _), count) in enumerate(groups.items()):
        is_receptacle = name == "simbotLastParentReceptacle" and value is not None
        conditions = {"objectType": object_type, name: base_type(value) if is_receptacle else value}
        components[str(number)] = Component(determiner=str(count), conditions=conditions)
    return Task(0, "edh_custom", components)


def state_diff(initial: Iterable[SceneObject], current: Iterable[SceneObject]) -> Changes:
    """The goal properties that differ from the game's start; a piece is held against its source."""
    before = index_by_id(initial)
    diff = {}
    for object_id, obj in index_by_id(current).items():
        old = before.get(object_id) or before[source_id(object_id)]
        diff[object_id] = _new_values(
            dict(old), {k: obj.get(k) for k in GOAL_PROPERTIES if k in obj}
        )
    return {object_id: changes for object_id, changes in diff.items() if changes}


def state_changes(earlier: Changes, later: Changes) -> Changes:
    """The part of one diff that an earlier diff does not already hold."""
    changes = {}
    for object_id, values in later.items():
        is_basin = "Basin" in object_id
        source = {} if is_basin else earlier.get(source_id(object_id), {})
        changes[object_id] = _new_values(earlier.get(object_id, source), values)
    return {object_id: values for object_id, values in changes.items() if values}


def _new_values(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in new.items() if name not in old or old[name] != value}
