"""From a goal, in any of its forms, to the targets that the Planner works from."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from elba_pl.contracts.goals import ALL, Condition, Goal, State, Target
from elba_pl.teach.affordances import DISHES, PICKUPABLE, is_piece
from elba_pl.teach.tasks import Component, Task, build_task

_STATES: dict[tuple[str, bool], State] = {
    ("isDirty", False): "clean", ("isCooked", True): "cooked", ("simbotIsCooked", True): "cooked",
    ("simbotIsBoiled", True): "boiled", ("simbotIsFilledWithCoffee", True): "coffee",
    ("isFilledWithLiquid", True): "water", ("isToggled", True): "on", ("isToggled", False): "off",
    ("isOpen", True): "open",
}  # fmt: skip
_PASSED_THROUGH = ("Toaster", "Microwave", "CoffeeMachine", "Sink")  # so what stays there goes last
_OPPOSITES = {"off": "on", "closed": "open"}


def targets_of(goal: Goal) -> list[Target]:
    """Return a goal's targets, in an order in which none undoes an earlier one."""
    targets = [*goal.targets, *_of_conditions(goal.conditions)]
    if goal.task:
        targets += _of_task(build_task(*goal.task))
    return sorted(targets, key=_stage)


def _stage(target: Target) -> int:
    if "held" in target.states:
        return 5
    if target.object not in PICKUPABLE and {"on", "off", "open", "closed"} & {*target.states}:
        return 4
    if target.object == "HousePlant":
        return 0
    if target.place in _PASSED_THROUGH and target.object != "Pot":
        return 3
    return 1 if target.object in DISHES else 2


def _of_conditions(conditions: Sequence[Condition]) -> Iterator[Target]:
    """Give the conditions on each type to as few objects as can meet them."""
    for kind, group in groupby(sorted(conditions, key=lambda c: c.object), lambda c: c.object):
        own = sorted(group, key=lambda c: (c.state == "held", c.place in _PASSED_THROUGH))
        ends = [c for c in own if c.state in ("in", "held") for _ in range(c.number)]
        states: dict[int, list[State]] = {index: [] for index in range(len(ends))}
        for each in own:
            if each.state == "in" or each.state == "held":
                continue
            first = sum(c.number for c in own if c.state == _OPPOSITES.get(each.state))
            if each.state == "sliced" and ends and ends[0].state == "held":  # a cut one is gone
                first = len(ends)
            for index in range(first, first + each.number):
                states.setdefault(index, []).append(each.state)
        for index in sorted(states):
            end = ends[index] if index < len(ends) else None
            held: list[State] = ["held"] if end and end.state == "held" else []
            yield Target(kind, tuple(sorted(states[index] + held)), end.place if end else None)


def _of_task(task: Task) -> list[Target]:
    """Return a task's targets, that of its anchor first."""
    parts = {
        key: _of_component(component)
        for key, component in task.components.items()
        if component.determiner != "0"
    }
    for relation in task.relations:
        tail = relation.tail_entity_list[0]
        heads = [key for key in relation.head_entity_list if key in parts]
        if task.components[tail].task:  # a dish, which has states of its own
            load = tuple(parts[key].pop(0) for key in heads)
            parts[tail][0] = parts[tail][0]._replace(holds=load)
            continue
        place, is_together = parts[tail][0].object, relation.tail_determiner_list[0] == "the"
        for key in heads:
            parts[key][0] = parts[key][0]._replace(place=place, is_together=is_together)
    keys = sorted(parts, key=lambda key: key != task.task_anchor_object)
    # A sink or a knife need only exist.
    return [
        target
        for key in keys
        for target in parts[key]
        if target.states or target.place or target.holds or is_piece(target.object)
    ]


def _of_component(component: Component) -> list[Target]:
    count = {"a": 1, "all": ALL}.get(component.determiner) or int(component.determiner)
    if component.task:
        return [each._replace(number=each.number * count) for each in _of_task(component.task)]
    wanted = ((name, bool(value)) for name, value in component.conditions.items())
    states = tuple(sorted(_STATES[pair] for pair in wanted if pair in _STATES))
    return [Target(component.wanted, states, number=count)]
