"""From a goal to its targets, and the sub-goals that skills carry out."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from elba_pl.contracts.coverage import targets_in
from elba_pl.contracts.goals import OPPOSITE, Condition, Goal, State, Target
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.goal_agent.skills.chores import Chores
from elba_pl.goal_agent.skills.outcome import Steps, must
from elba_pl.teach.lexicon import preposition, words
from elba_pl.teach.objects import DISHES, PICKUPABLE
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


Verb = Literal[
    "find", "find more", "take", "put", "set aside", "rinse", "fill", "pour out", "water", "slice",
    "cook", "boil", "brew", "turn on", "turn off", "open", "close",
]  # fmt: skip


class SubGoal(NamedTuple):
    """One thing to bring about.

    Attributes:
        verb: What to do.
        kind: The type or class that it is done to.
        instance: Which one; None for what is still to be found.
        other: For `put`, where. For `set aside`, what to put it near.
        place: For `boil`, the type of vessel that the goal wants it in.
        is_last_resort: For `put`, whether no other receptacle would do, so that room must be made.
    """

    verb: Verb
    kind: str
    instance: Instance | None = None
    other: Instance | None = None
    place: str | None = None
    is_last_resort: bool = True

    @property
    def text(self) -> str:
        """Such as `put mug 12 in sink basin 4`. The numbers tell instances apart."""
        text = f"{self.verb} {_name(self.instance) if self.instance else words(self.kind)}"
        if self.verb == "put" and self.other:
            text += f" {preposition(self.other.kind.removesuffix('Basin'))} {_name(self.other)}"
        return text


def _name(instance: Instance) -> str:
    return f"{words(instance.kind)} {instance.number}"


def carry_out(subgoal: SubGoal, skills: Chores) -> Steps:
    """Run the skill that meets a sub-goal. It raises `Failed` if it does not."""
    verb, kind, instance, other = subgoal[:4]
    if verb in ("find", "find more"):
        return must(skills.find([kind], is_sweep=verb == "find more"))
    assert instance is not None
    chores: dict[Verb, Callable[[Instance], Steps]] = {
        "rinse": skills.rinse, "fill": skills.fill, "pour out": skills.pour_out,
        "water": skills.water, "slice": skills.slice, "cook": skills.cook, "brew": skills.brew,
    }  # fmt: skip
    if verb in chores:
        return chores[verb](instance)
    if verb == "put":
        assert other is not None
        return skills.put(instance, other, subgoal.is_last_resort)
    if verb == "set aside":
        return skills.set_aside(instance, other)
    if verb == "boil":
        return skills.boil(instance, subgoal.place)
    if verb in ("turn on", "turn off"):
        return must(skills.switch(instance, verb == "turn on"), instance)
    skill = {"take": skills.take, "open": skills.open, "close": skills.close}[verb]
    return must(skill(instance), instance)
