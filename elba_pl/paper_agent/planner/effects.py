"""What a plan leaves changed, and the plan that most of the drawn ones would accept.

Success is judged on the final state, so one plan serves for another if it has all its effects.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import permutations
from typing import NamedTuple

from elba_pl.contracts.plans import Interaction, held_after
from elba_pl.contracts.questioner import TypedPlan, TypedPlanner
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import typed_plan
from elba_pl.teach.actions import Action

Effects = frozenset[tuple[object, ...]]

_JOINED = 8  # the best drawn plans, any two of which may be done one after the other
_COST = 0.01  # of a sub-goal, as a share of the drawn plans: each one can fail


class Forecast(NamedTuple):
    """A plan, and the share of the drawn plans that it would not satisfy."""

    plan: TypedPlan
    doubt: float

    @classmethod
    def of(cls, plans: Sequence[Sequence[Interaction]], held: str | None) -> "Forecast":
        plan, share = most_acceptable(plans, held)
        return cls(typed_plan(plan, held), 1 - share)


class SamplingPlanner(TypedPlanner):
    """A Planner that draws many plans, and keeps the most acceptable."""

    @abstractmethod
    def forecasts(self, briefings: Sequence[Briefing]) -> list[Forecast]: ...

    def typed_plans(self, briefings: Sequence[Briefing]) -> list[TypedPlan]:
        return [forecast.plan for forecast in self.forecasts(briefings)]

    def doubt(self, briefing: Briefing) -> float:
        return self.forecasts([briefing])[0].doubt


def effects(plan: Iterable[Interaction], held: str | None) -> Effects:
    facts: set[tuple[object, ...]] = set()
    lying: list[tuple[str, str]] = []  # what this plan has put where
    switches: dict[str, list[Action]] = {}
    for interaction in plan:
        action, target = interaction
        if action == Action.PICKUP:
            facts.add(("taken", target))
            # Whatever went into an appliance comes out again; from a plate, another is taken.
            again = [p for p in lying if p[0] == target and p[1] in _TRANSIT]
            lying = [pair for pair in lying if pair not in again[-1:]]
        elif action == Action.PLACE and held:
            lying.append((held, target))
            facts |= {("visited", held, target)} if target in _TRANSIT - {"CounterTop"} else set()
        elif action in (Action.TOGGLE_ON, Action.TOGGLE_OFF):
            switches.setdefault(target, []).append(action)
            facts |= {("ran", target)} if action == Action.TOGGLE_ON else set()
        elif action in (Action.SLICE, Action.POUR):
            facts.add((action, target, held if action == Action.POUR else None))
        held = held_after([interaction], held)
    facts |= {("lies", *pair, n) for pair, count in Counter(lying).items() for n in range(count)}
    facts |= {(name, turns[-1]) for name, turns in switches.items() if turns[0] == turns[-1]}
    return frozenset(facts | ({("held", held)} if held and ("taken", held) in facts else set()))


_TRANSIT = frozenset({"CoffeeMachine", "CounterTop", "Microwave", "Sink", "StoveBurner", "Toaster"})


def most_acceptable(
    plans: Sequence[Sequence[Interaction]], held: str | None
) -> tuple[list[Interaction], float]:
    """The plan that has all the effects of the most of `plans`, and their share."""
    drawn = Counter(effects(plan, held) for plan in plans)

    def share(plan: Sequence[Interaction]) -> float:
        own = effects(plan, held)
        return sum(count for wanted, count in drawn.items() if wanted <= own) / len(plans)

    def worth(plan: Sequence[Interaction]) -> float:
        return share(plan) - _COST * len(plan)

    ranked = sorted(dict.fromkeys(map(tuple, plans)), key=worth, reverse=True)
    joined = (
        first + second
        for first, second in permutations(ranked[:_JOINED], 2)
        if held_after(first, held) == held
    )
    best = max([ranked[0], *joined], key=worth)
    return list(best), share(best)
