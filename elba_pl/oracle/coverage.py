"""Whether reaching one goal would meet another. It compares the goals, and reads no room."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from elba_pl.contracts.goals import ALL, Goal, Target
from elba_pl.oracle.goals import condition_of
from elba_pl.teach.lexicon import classes_of, uncut_type
from elba_pl.teach.tasks import Component, Task, build_task

_NEED_THE_HAND = ("in", "held", "clean", "cooked", "boiled", "coffee", "water", "empty")
_IMPLIED_BY = {"taken": _NEED_THE_HAND, "cooked": ("boiled",), "clean": ("coffee",)}


class _Demand(NamedTuple):
    """One thing that a goal asks of objects of one type or class."""

    object: str
    state: str
    place: str | None = None
    is_together: bool = False


_Counted = Iterator[tuple[_Demand, float]]  # with how many objects; infinity for all of them


def would_meet(pursued: Goal, wanted: Goal) -> bool:
    """Return whether `pursued` asks for all that `wanted` does, or for what implies it."""
    offers = _demands(pursued)
    if any(demand.state == "sliced" for demand in offers):
        offers[_Demand("Knife", "taken")] += 1
    return all(
        sum(n for offer, n in offers.items() if _implies(offer, demand, number)) >= number
        for demand, number in _demands(wanted).items()
    )


def names_in(goal: Goal) -> set[str]:
    """Return the types and classes that a goal is about. A piece goes by its source's type."""
    demands = _demands(goal)
    return {uncut_type(name) for each in demands for name in (each.object, each.place) if name}


def _implies(offer: _Demand, demand: _Demand, number: float) -> bool:
    # All silverware includes all forks, and one fork is one piece of silverware.
    narrow, broad = (demand, offer) if number == math.inf else (offer, demand)
    if broad.object not in classes_of(narrow.object):
        return False
    if demand.place is None:
        return offer.state in (demand.state, *_IMPLIED_BY.get(demand.state, ()))
    is_there = offer.place is not None and demand.place in classes_of(offer.place)
    return is_there and (offer.is_together or not demand.is_together or number == 1)


def _demands(goal: Goal) -> dict[_Demand, float]:
    counted: list[tuple[_Demand, float]] = [
        (_Demand(each.object, each.state, each.place), each.number) for each in goal.conditions
    ]
    for target in goal.targets:
        counted += _of_target(target, 1)
    if goal.task:
        counted += _of_task(build_task(*goal.task), 1)
    demands: dict[_Demand, float] = defaultdict(float)
    for demand, number in counted:
        if demand.state == "sliced" and (source := uncut_type(demand.object)) != demand.object:
            demands[_Demand(source, "sliced")] = 1  # one source yields all the pieces
        else:
            demands[demand] += number
    return demands


def _of_target(target: Target, times: float) -> _Counted:
    number = math.inf if target.number == ALL else times * target.number
    if uncut_type(target.object) != target.object:
        yield _Demand(target.object, "sliced"), 1
    for state in target.states:
        yield _Demand(target.object, state), number
    if target.place:
        yield _Demand(target.object, "in", target.place, target.is_together), number
    for part in target.holds:
        yield from _of_target(part._replace(place=target.object, is_together=True), number)


def _of_task(task: Task, times: float) -> _Counted:
    parts = {key: each for key, each in task.components.items() if each.determiner != "0"}
    for part in parts.values():
        number = times * _number(part.determiner)
        if part.task:
            yield from _of_task(part.task, number)
            continue
        for name, value in part.conditions.items():
            is_whole = name == part.primary_condition and uncut_type(value) == value
            if not is_whole and (condition := condition_of(part.wanted, name, value)):
                yield _Demand(part.wanted, condition.state), number
    for relation in task.relations:
        place = _anchor(parts[relation.tail_entity_list[0]])
        is_together = relation.tail_determiner_list[0] == "the"
        for key, count in zip(
            relation.head_entity_list, relation.head_determiner_list, strict=True
        ):
            if key in parts:
                yield _Demand(_anchor(parts[key]), "in", place, is_together), times * _number(count)


def _number(determiner: str) -> float:
    return {"a": 1, "all": math.inf}.get(determiner) or int(determiner)


def _anchor(component: Component) -> str:
    """Return the type or class by which a relation moves a component."""
    while (task := component.task) and task.task_anchor_object:
        component = task.components[task.task_anchor_object]
    return component.wanted
