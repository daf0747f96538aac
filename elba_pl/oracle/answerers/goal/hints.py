"""A whole task as hints, and which of them TEACh's progress check finds open."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from elba_pl.contracts.goals import ALL, State, TaskCall
from elba_pl.oracle.answerers.goal.queries import Hint
from elba_pl.teach.objects import SceneObject
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import Component, Task, build_task

_STATES: dict[tuple[str, int], State] = {
    ("isDirty", 0): "clean", ("isCooked", 1): "cooked", ("simbotIsCooked", 1): "cooked",
    ("simbotIsBoiled", 1): "boiled", ("simbotIsFilledWithCoffee", 1): "coffee",
    ("isFilledWithLiquid", 1): "water", ("isToggled", 1): "on", ("isToggled", 0): "off",
    ("isOpen", 1): "open",
}  # fmt: skip


@cache
def task_hints(call: TaskCall) -> tuple[Hint, ...]:
    """Return every hint of a task, in working order. It needs no room."""
    return tuple(_hints(_task(call), lambda _: False))


def open_hints(call: TaskCall, objects: Sequence[SceneObject]) -> list[Hint]:
    """Return the hints that are still to be carried out. There are none once the task is met."""
    if check_progress(task := _task(call), objects).success:
        return []
    return list(_hints(task, lambda part: check_progress(part, objects).success))


def task_names(call: TaskCall) -> set[str]:
    """Return the names of a task and of all its sub-tasks."""

    def names(task: Task) -> set[str]:
        parts = (names(each.task) for each in task.components.values() if each.task)
        return {task.task_name}.union(*parts)

    return names(_task(call))


@cache
def _task(call: TaskCall) -> Task:
    return build_task(call.task_id, call.params)


def _hints(task: Task, is_met: Callable[[Task], bool], servings: int = 1) -> Iterator[Hint]:
    """Yield a hint for each component that cannot be added to those that are met."""
    relations = {head: each for each in task.relations for head in each.head_entity_list}
    tails = [each.tail_entity_list[0] for each in task.relations]
    met: list[str] = []
    for key, component in task.components.items():
        is_tool = component.instance_shareable and key not in relations and not _states(component)
        if component.determiner == "0" or key in tails or is_tool:
            continue
        if is_met(_only(task, [*tails, *met, key])):
            met.append(key)
            continue
        hint = Hint(_subject(component).wanted, _states(component), None, _number(component))
        if component.task and component.task.relations:  # a dish: first what goes in it

            def is_part_met(part: Task, whole: Component = component) -> bool:
                return is_met(Task(0, "", {"": replace(whole, task=part)}))

            yield from _hints(component.task, is_part_met, hint.number)
            hint = hint._replace(states=(), content=next(component.task.atoms()).wanted)
        if relation := relations.get(key):
            place = task.components[relation.tail_entity_list[0]]
            is_together = relation.tail_determiner_list[0] == "the"
            heads = (task.components[each] for each in relation.head_entity_list)
            first = next(head for head in heads if head.determiner != "0")
            yield hint._replace(
                place=_subject(place).wanted,
                is_place_clean="clean" in _states(place),
                is_together=is_together,
                joins=_subject(first).wanted if is_together and first is not component else None,
                servings=servings,
            )
        elif not hint.content:
            yield hint


def _only(task: Task, keys: Sequence[str]) -> Task:
    """Return a task with only these components. The check skips a relation's missing heads."""
    return replace(task, components={k: v for k, v in task.components.items() if k in keys})


def _subject(component: Component) -> Component:
    """Return the component that names the objects which a sub-task stands for."""
    if (task := component.task) is None:
        return component
    return _subject(task.components[task.task_anchor_object or next(iter(task.components))])


def _states(component: Component) -> tuple[State, ...]:
    conditions = _subject(component).conditions.items()
    return tuple(_STATES[each] for each in conditions if each in _STATES)


def _number(component: Component) -> int:
    return {"a": 1, "all": ALL}.get(component.determiner) or int(component.determiner)
