"""From a goal, in any of its forms, to the targets that the Planner works from."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from elba_pl.contracts.coverage import targets_in
from elba_pl.contracts.goals import OPPOSITE, Condition, Goal, State, Target
from elba_pl.teach.affordances import DISHES, PICKUPABLE
from elba_pl.teach.tasks import build_task

_PASSED_THROUGH = ("Toaster", "Microwave", "CoffeeMachine", "Sink")  # so what stays there goes last


def targets_of(goal: Goal) -> list[Target]:
    """Return a goal's targets, in an order in which none undoes an earlier one."""
    targets = [*goal.targets, *_of_conditions(goal.conditions)]
    if goal.task:
        targets += targets_in(build_task(*goal.task))
    return sorted(targets, key=_stage)


def _stage(target: Target) -> int:
    if "held" in target.states:
        return 5
    if target.object not in PICKUPABLE and OPPOSITE.keys() & target.states:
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
            before = OPPOSITE[each.state] if each.state in ("off", "closed") else None
            first = sum(c.number for c in own if c.state == before)
            if each.state == "sliced" and ends and ends[0].state == "held":  # a cut one is gone
                first = len(ends)
            for index in range(first, first + each.number):
                states.setdefault(index, []).append(each.state)
        for index in sorted(states):
            end = ends[index] if index < len(ends) else None
            held: list[State] = ["held"] if end and end.state == "held" else []
            yield Target(kind, tuple(sorted(states[index] + held)), end.place if end else None)
