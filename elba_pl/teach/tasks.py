"""TEACh's task language, and its tasks with their parameters filled in."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
import yaml
from msgspec import Struct

from elba_pl.storage.errors import ElbaError
from elba_pl.teach.files import REDOWNLOAD
from elba_pl.teach.game import GameSetup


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
