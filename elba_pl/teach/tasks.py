"""TEACh's task language: its tasks with their parameters, and those that EDH's changes define."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
import yaml
from msgspec import Struct

from elba_pl.storage.errors import ElbaError
from elba_pl.teach.files import REDOWNLOAD
from elba_pl.teach.game import GameSetup
from elba_pl.teach.instance import Changes
from elba_pl.teach.lexicon import base_type, exact_type, source_id
from elba_pl.teach.objects import GOAL_PROPERTIES, SceneObject, index_by_id


class Component(Struct):
    """Objects that meet `conditions`, or, with `task_name`, a sub-task."""

    determiner: str = "a"  # "a", "all" or a number
    primary_condition: str = "objectType"
    instance_shareable: bool = False
    conditions: dict[str, Any] = {}
    condition_failure_descs: dict[str, str] = {}
    task_name: str | None = None
    task_params: list[str] = []
    task: "Task | None" = None

    @property
    def wanted(self) -> str:
        """The type or class that the primary condition asks for."""
        return str(self.conditions[self.primary_condition])


class Relation(Struct):
    """Heads must lie on "a" tail, or share "the" tail. Entities are component keys."""

    head_entity_list: list[str]
    head_determiner_list: list[str]
    tail_entity_list: list[str]
    tail_determiner_list: list[str]
    property: str = "parentReceptacles"


class Task(Struct):
    task_id: int
    task_name: str
    components: dict[str, Component]
    relations: list[Relation] = []
    task_nparams: int = 0
    task_anchor_object: str | None = None

    def atoms(self) -> Iterator[Component]:
        """Every component that names objects, through all sub-tasks."""
        for component in self.components.values():
            if component.determiner == "0":
                continue
            yield from component.task.atoms() if component.task else [component]


@cache
def _definitions() -> dict[int | str, str]:
    """Each definition as JSON text, by id and by name."""
    tasks = yaml.safe_load(files(__package__).joinpath("tasks.yaml").read_text())
    return {
        task[key]: msgspec.json.encode(task).decode()
        for task in tasks
        for key in ("task_id", "task_name")
    }


def build_task(id_or_name: int | str, params: Sequence[str] = ()) -> Task:
    if id_or_name not in _definitions():
        raise ElbaError(f"TEACh defines no task {id_or_name!r}.")
    template = _definitions()[id_or_name]
    expected = msgspec.json.decode(template, type=Task).task_nparams
    if len(params) != expected:
        raise ElbaError(f"Task {id_or_name!r} takes {expected} parameters, not {len(params)}.")
    escaped = [msgspec.json.encode(param).decode()[1:-1] for param in params]
    text = re.sub(r"#(\d+)", lambda match: escaped[int(match[1])], template)
    task = msgspec.json.decode(text, type=Task)
    for component in task.components.values():
        if not re.fullmatch(r"a|all|\d+", component.determiner):
            raise ElbaError(f"Task {id_or_name!r} needs a count, not {component.determiner!r}.")
        for name, value in component.conditions.items():
            if isinstance(value, str) and value.isdigit():
                component.conditions[name] = int(value)
        if component.task_name and component.determiner != "0":
            component.task = build_task(component.task_name, component.task_params)
    return task


def task_name(task_id: int) -> str:
    definition = _definitions().get(task_id)
    return msgspec.json.decode(definition, type=Task).task_name if definition else str(task_id)


def task_of(game: GameSetup) -> Task:
    """The current definition of a game's task, which TfD is judged on."""
    try:
        return build_task(game.task_id, game.task_params)
    except ElbaError as error:
        raise ElbaError(f"{game.path}: {error} {REDOWNLOAD}") from error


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
