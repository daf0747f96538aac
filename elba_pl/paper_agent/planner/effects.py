"""What a plan leaves changed, and the plan that most of the drawn ones would accept.

Success is judged on the final state, so one plan serves for another if it leaves all that the
other set out to change.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import permutations
from typing import Generic, NamedTuple, TypeVar

from elba_pl.contracts.plans import DOOR_ACTIONS, NEEDS_HAND, Interaction, held_after
from elba_pl.contracts.questioner import TypedPlan, TypedPlanner
from elba_pl.contracts.timeline import Briefing
from elba_pl.language.plans import typed_plan
from elba_pl.storage.memo import Memo
from elba_pl.teach.actions import Action

Network = TypeVar("Network")
Facts = frozenset[Hashable]
Steps = tuple[Interaction, ...]
_Switch = tuple[str, bool]  # a class, and whether this is its door

_APPLIANCES = frozenset({"CoffeeMachine", "Microwave", "Sink", "StoveBurner", "Toaster"})
_STARTING, _ENDING = (Action.OPEN, Action.TOGGLE_ON), (Action.CLOSE, Action.TOGGLE_OFF)
_JOINED = 8  # the best drawn plans, any two of which may be done one after the other
_ROUNDS = 2  # of adding a further drawn plan
_SUCCESS = 0.97  # the chance that a sub-goal is carried out, which favours short plans
_ANOTHER = 0.3  # and that it gets another of what it has just put down, as in validation episodes


class Forecast(NamedTuple):
    """A plan, and the share of the drawn plans that it would not satisfy; 1 if only one was."""

    plan: TypedPlan
    doubt: float

    @classmethod
    def of(cls, plans: Sequence[Sequence[Interaction]], past: Steps) -> "Forecast":
        plan, share = most_acceptable(plans, past)
        return cls(typed_plan(plan, held_after(past)), 1 - share if len(plans) > 1 else 1.0)


class SamplingPlanner(TypedPlanner, Generic[Network]):
    """A Planner that draws many plans, and keeps the most acceptable."""

    def __init__(
        self, network: Network, samples: int, memo: Memo[Forecast] | None = None, seed: int = 0
    ) -> None:
        """With 0 `samples`, it decodes greedily."""
        self._network, self._samples, self._seed = network, samples, seed
        self._memo = memo or Memo("plans")

    @abstractmethod
    def forecasts(self, briefings: Sequence[Briefing]) -> list[Forecast]: ...

    def typed_plans(self, briefings: Sequence[Briefing]) -> list[TypedPlan]:
        return [forecast.plan for forecast in self.forecasts(briefings)]

    def doubt(self, briefing: Briefing) -> float:
        return self.forecasts([briefing])[0].doubt


class Outcome(NamedTuple):
    wanted: Facts  # what a plan sets out to change
    left: Facts  # all that holds after it, the past's doing included


class _Placed(NamedTuple):
    thing: str
    place: str
    is_new: bool = True  # put there by the plan, and not in the past


@dataclass
class Room:
    """What a sequence of interactions has done, as far as their classes tell."""

    held: str | None = None
    placed: list[_Placed] = field(default_factory=list)
    sliced: set[str] = field(default_factory=set)
    switches: dict[_Switch, Action] = field(default_factory=dict)  # the last of each
    events: list[tuple[str, ...]] = field(default_factory=list)
    started: set[_Switch] = field(default_factory=set)  # opened or turned on by the plan
    has_fetched: bool = False

    @property
    def tidied(self) -> set[tuple[_Switch, Action]]:
        """What the plan shut or turned off only because it had opened it or turned it on."""
        return {(switch, action) for switch in self.started for action in _ENDING}

    def after(self, plan: Iterable[Interaction]) -> "Room":
        """Return the room after a plan, in which only the plan's own doing counts as new."""
        earlier = [each._replace(is_new=False) for each in self.placed]
        room = Room(self.held, earlier, set(self.sliced), dict(self.switches))
        for action, target in plan:
            room._do(action, target)
        return room

    def outcome(self, plan: Iterable[Interaction]) -> Outcome:
        room = self.after(plan)
        visits = _counted(each for each in room.events if each[0] == "visited")
        events, hand = visits | set(room.events), ("held", room.held)
        wanted = events | _counted(each[:2] for each in room.placed if each.is_new)
        wanted |= {hand} if room.has_fetched and room.held else set()
        wanted |= room.switches.items() - self.switches.items() - room.tidied
        lying = _counted(each[:2] for each in room.placed)
        return Outcome(wanted, events | lying | {hand, *room.switches.items()})

    def _do(self, action: Action, target: str) -> None:
        if action == Action.PICKUP:
            self._fetch(target)
        elif action in (*_STARTING, *_ENDING):
            self.switches[switch := (target, action in DOOR_ACTIONS)] = action
            self.started |= {switch} if action in _STARTING else set()
            self.events += [("ran", target)] if action == Action.TOGGLE_ON else []
        elif self.held is None:
            return
        elif action == Action.PLACE:
            self.placed.append(_Placed(self.held, target))
            self.events += [("visited", self.held, target)] if target in _APPLIANCES else []
            self.held = None
        elif action == Action.POUR:
            self.events.append(("poured", self.held, target))
        elif "Knife" in self.held:
            self.sliced.add(target)
            self.events.append(("sliced", target))
            self.placed = [
                each._replace(thing=f"{target}Sliced") if each.thing == target else each
                for each in self.placed
            ]

    def _fetch(self, target: str) -> None:
        thing = f"{target}Sliced" if target in self.sliced else target
        if self.held == thing:
            return
        if self.held:  # the Actioner frees its hand by itself
            self.placed.append(_Placed(self.held, "CounterTop"))
        # What went into an appliance comes out again; from a plate, or of slices, another is taken.
        places = _APPLIANCES | {"CounterTop"} if thing == target else _APPLIANCES
        if again := [each for each in self.placed if each.thing == thing and each.place in places]:
            self.placed.remove(again[-1])
        self.held, self.has_fetched = thing, True


def _counted(facts: Iterable[Hashable]) -> Facts:
    """Number the repeats of a fact, so that two slices on a plate are more than one."""
    return frozenset((fact, n) for fact, count in Counter(facts).items() for n in range(count))


def _as_played(plan: Steps, held: str | None) -> Steps:
    """Return a plan without each placing that its next pickup takes back.

    A person who puts one watch down and picks up a watch has fetched another. The Actioner is told
    only the class, and mostly takes the one in front of it.
    """
    played: list[Interaction] = []
    put_down = None
    for step in plan:
        if step == (Action.PICKUP, put_down):
            played.pop()
        elif held or step.action not in NEEDS_HAND:
            played.append(step)
        else:
            continue  # the tracker skips it
        # A visit to an appliance has its effect all the same.
        put_down = held if step.action == Action.PLACE and step.target not in _APPLIANCES else None
        held = held_after([step], held)
    return tuple(played)


def most_acceptable(
    plans: Sequence[Sequence[Interaction]], past: Steps
) -> tuple[list[Interaction], float]:
    """Return a short plan that leaves what most of `plans` want, and the share that it serves.

    It starts from the best drawn plan, and then joins others on and cuts sub-goals out.
    """
    if len(plans) == 1:
        return list(plans[0]), 1.0
    room = Room().after(past)
    wishes = Counter(room.outcome(plan).wanted for plan in plans)

    @cache
    def served(plan: Steps) -> int:
        left = room.outcome(plan).left
        return sum(count for wanted, count in wishes.items() if wanted <= left)

    @cache
    def share(plan: Steps) -> float:
        surely = served(_as_played(plan, room.held))
        return (surely + _ANOTHER * (served(plan) - surely)) / len(plans)

    def worth(plan: Steps) -> float:
        return share(plan) * _SUCCESS ** len(plan)

    def best_of(rivals: Iterable[Steps]) -> Steps:
        plan = max(rivals, key=worth)
        cuts = [plan[:i] + plan[i + n :] for n in (1, 2) for i in range(len(plan))]
        return best_of(cuts) if any(worth(cut) > worth(plan) for cut in cuts) else plan

    drawn = sorted(dict.fromkeys(map(tuple, plans)), key=worth, reverse=True)
    best = best_of([drawn[0], *(one + other for one, other in permutations(drawn[:_JOINED], 2))])
    for _ in range(_ROUNDS):
        best = best_of([best, *(best + each for each in drawn), *(each + best for each in drawn)])
    return list(best), share(best)
