"""From a goal to its targets, and from those to sub-goals. What already holds is left alone."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from elba_pl.contracts.coverage import targets_in
from elba_pl.contracts.goals import ALL, OPPOSITE, Condition, Goal, State, Target
from elba_pl.contracts.plans import Interaction
from elba_pl.goal_agent.memory.memory import Memory
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import SHUT_AWAY, preposition, uncut_type, words
from elba_pl.teach.objects import (
    BASINS,
    DISHES,
    FILLABLE,
    PICKUPABLE,
    PIECE_OF,
    RECEPTACLES,
    SLICEABLE,
    is_a,
    is_piece,
)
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


_SWITCHING: dict[State, Verb] = {
    "open": "open", "closed": "close", "on": "turn on", "off": "turn off",
}  # fmt: skip
# What counts against choosing an item, in metres of walking.
_CHORE_COST, _MOVE_COST = 8.0, 12  # for each state that it lacks, and for carrying it
_SERVED_COST = 6  # it lies in a dish, perhaps for another target
_UNCHANGED_COST = 3  # it lies there already, so that moving it there may count for nothing
_LOAD_GAIN, _NO_ROOM_COST = 15, 40  # of a dish: for each part that it holds, or has refused
_SPOILT_COST = 100  # what is cooked already cannot be boiled
_ITEM_FAILURE_COST, _ITEM_DOOR_COST, _UNCONFIRMED_COST = 4, 1.5, 2
_HELD_GAIN, _TAKEN_GAIN = 3, 1
_FAR = 5  # metres, beyond which one item is as far as another
# Likewise for a receptacle.
_FULL_COST, _SMALL_COST, _PLACE_FAILURE_COST, _PLACE_DOOR_COST = 50, 3, 3, 2
_GATHERED_GAIN = 8  # for each of the items that it holds already, if they must be together
_CHOSEN_GAIN = 3  # another target is about it
_SMALL_AREA = 0.15  # square metres


@dataclass
class Planning:
    """One working out of a plan.

    Args:
        memory: What is known of the room.
        is_fresh: Whether placing, filling and emptying count only if the agent did them, as in EDH.
        missing: Classes that searching did not find.
        swept: Classes of which no more are likely to be found.
        shunned: Instances that are not to be chosen.

    Attributes:
        chosen: The instances that the targets were given.
    """

    memory: Memory
    is_fresh: bool
    missing: Collection[str] = ()
    swept: Collection[str] = ()
    shunned: Collection[Instance] = ()
    chosen: list[Instance] = field(default_factory=list)
    _pieces: set[str] = field(default_factory=set)  # foods whose pieces are wanted
    _uncut: Counter[str] = field(default_factory=Counter)  # how many of each are still to be cut
    _cuts: Counter[str] = field(default_factory=Counter)  # and how many of those are planned

    def subgoals(self, targets: Sequence[Target]) -> list[SubGoal]:
        """Return what is still to be done, in order. Past a `find` it may be incomplete."""
        targets = [*self._sources(targets), *targets]
        plans = [list(self._for_target(target)) for target in targets]
        # All the slicing comes early and together, so that the knife is fetched once.
        cutting = [plan for plan in plans if any(self._is_for_cutting(each) for each in plan)]
        rest = [plan for plan in plans if not any(plan is each for each in cutting)]
        before = [each for plan in cutting for each in plan if each.verb != "slice"]
        cuts = [each for plan in cutting for each in plan if each.verb == "slice"]
        held = self.memory.held
        if not (held and "Knife" in held.kind):  # then finish with what is in the hand
            first = [plan for plan in rest if plan and plan[0].instance is held is not None]
            first = [plan for plan in first if plan[-1].verb != "take"][:1]
            before = [each for plan in first for each in plan] + before
            rest = [plan for plan in rest if not any(plan is each for each in first)]
        return [*before, *cuts, *(each for plan in rest for each in plan)]

    def _is_for_cutting(self, subgoal: SubGoal) -> bool:
        return subgoal.verb == "slice" or (subgoal.verb == "find" and subgoal.kind in self._uncut)

    def _sources(self, targets: Sequence[Target]) -> Iterator[Target]:
        """Return a target for each food that must be cut before the others can be met."""
        wanted = [each for target in targets for each in (target, *target.holds)]
        self._pieces = {uncut_type(each.object) for each in wanted if is_piece(each.object)}
        cut = Counter[str]()
        for each in (each for each in wanted if "sliced" in each.states):
            known = len(self.memory.objects.of(each.object))
            cut[each.object] += max(1, known) if each.number == ALL else each.number
        for kind in self._pieces | cut.keys():
            cuts = sum("sliced" in each.done for each in self.memory.objects.of(kind))
            self._uncut[kind] = max(1, cut[kind]) - self._is_cut(kind) * max(1, cuts)
        self._uncut = +self._uncut
        for kind in sorted(self._uncut.keys() - cut.keys()):
            # Slices of a cooked potato are cooked, which saves a trip for each.
            is_cooked = any(e.object == "PotatoSliced" and "cooked" in e.states for e in wanted)
            yield Target(
                kind, ("cooked", "sliced") if kind == "Potato" and is_cooked else ("sliced",)
            )

    def _is_cut(self, kind: str) -> bool:
        objects, piece = self.memory.objects, [PIECE_OF[kind]] if kind in PIECE_OF else []
        if any(each.is_usable and each.is_confirmed for each in objects.of(*piece)):
            return True
        is_done = any("sliced" in each.done for each in objects.of(kind))
        was_done = Interaction(Action.SLICE, kind) in self.memory.past
        return (is_done or was_done) and not all(each in self.missing for each in piece)

    def _for_target(self, target: Target, dish: Instance | None = None) -> Iterator[SubGoal]:
        kind = target.object
        if "sliced" in target.states:
            if (left := self._uncut[kind] - self._cuts[kind]) <= 0:
                return
            target = target._replace(
                number=left if target.number == ALL else min(left, target.number)
            )
            self._cuts[kind] += target.number
        options = [
            each
            for each in self.memory.objects.of(kind)
            if each.is_usable and each not in self.chosen and each not in self.shunned
        ]
        if target.place or "held" in target.states:
            options = [each for each in options if each.kind in PICKUPABLE]
        if len(options) > 1:
            options.sort(key=lambda each: self._cost(each, target, dish))
        picked = options if target.number == ALL else options[: target.number]
        self.chosen += picked
        places = self._places(target, picked)
        is_stuck = bool(target.place) and not places and not dish
        place = target.place or ""
        if is_stuck and place not in self.missing and any(is_a(e, place) for e in RECEPTACLES):
            yield SubGoal("find", place)
        for each in picked:
            yield from self._for_states(each, target)
            yield from self._for_load(each, target)
            yield from self._for_place(each, target, [dish] if dish else places)
            yield from self._for_ending(each, target)
        is_awaited = is_piece(kind) and uncut_type(kind) in self._uncut
        if kind in self.missing or is_awaited:
            return
        if len(picked) < (1 if target.number == ALL else target.number):
            yield SubGoal("find", kind)
        elif target.number == ALL and kind not in self.swept:
            yield SubGoal("find more", kind)

    def _cost(self, item: Instance, target: Target, dish: Instance | None) -> float:
        """Return roughly how many metres of work it would take to meet a target with this item."""
        memory, objects = self.memory, self.memory.objects
        work = _CHORE_COST * len([*self._for_states(item, target), *self._for_ending(item, target)])
        if dish:
            work += _MOVE_COST * (not objects.lies_in(item, dish))
        elif target.place:
            work += _MOVE_COST * (not self._lies_at(item, target.place))
        is_served = item.holder is not None and item.holder.kind in DISHES and item.was_put
        work += _SERVED_COST * (is_served and item.holder is not dish and work > 0)
        if self.is_fresh and target.place and not item.was_put:
            places = objects.of(target.place)
            work += _UNCHANGED_COST * any(objects.lies_in(item, each) for each in places)
        for part in target.holds:
            load = min(part.number, sum(e.kind == part.object for e in objects.contents(item)))
            work -= _LOAD_GAIN * load - _NO_ROOM_COST * (part.object in item.refuses)
        if "boiled" in target.states and item.state.is_cooked and "boiled" not in item.done:
            work += _SPOILT_COST
        is_doubtful = not (item.is_confirmed or item.was_put or item is memory.held)
        work += _ITEM_FAILURE_COST * item.failures + _UNCONFIRMED_COST * is_doubtful
        work -= _HELD_GAIN * (item is memory.held) + _TAKEN_GAIN * ("taken" in item.done)
        return work + min(memory.distance(item), _FAR) + _ITEM_DOOR_COST * _is_shut_in(item)

    def _for_states(self, item: Instance, target: Target) -> Iterator[SubGoal]:
        """Yield the sub-goals for those states that are brought about before it is put away."""
        state, states, done = item.state, target.states, item.done
        has_water = "water" in done if self.is_fresh else state.liquid == "water"

        def do(verb: Verb) -> SubGoal:
            return SubGoal(verb, item.kind, item, place=target.place)

        if item.kind == "HousePlant":
            if "water" in states and not state.liquid:
                yield do("water")
            return
        if "clean" in states and state.is_dirty:
            yield do("rinse")
        elif "water" in states and not has_water and item.kind in FILLABLE:
            yield do("rinse" if self.is_fresh or state.liquid else "fill")
        is_empty = "empty" in done if self.is_fresh else not state.liquid
        if "empty" in states and not is_empty and item.kind in FILLABLE:
            yield do("pour out")
        if "coffee" in states and state.liquid != "coffee":
            yield do("brew")
        if "boiled" in states and "boiled" not in done:
            yield do("boil")
        elif "cooked" in states and not state.is_cooked:
            yield do("cook")
        if "taken" in states and "taken" not in done:
            yield do("take")

    def _for_load(self, dish: Instance, target: Target) -> Iterator[SubGoal]:
        loading = [each for part in target.holds for each in self._for_target(part, dish)]
        holder = dish.holder or self.memory.objects.support(dish) if loading else None
        is_cramped = holder is not None and holder.kind in SHUT_AWAY | BASINS
        if loading and (is_cramped or dish is self.memory.held):
            yield SubGoal("set aside", dish.kind, dish, loading[0].instance)
        yield from loading

    def _for_place(
        self, item: Instance, target: Target, places: Sequence[Instance]
    ) -> Iterator[SubGoal]:
        if not places:
            return
        if target.is_together or not target.place:
            is_there = self._counts_as_in(item, places[0])
        else:
            is_there = self._lies_at(item, target.place)
        places = [each for each in places if each is not item]
        roomy = [each for each in places if item.kind not in each.refuses]
        if places and not is_there:
            place = (roomy or places)[0]
            yield SubGoal("put", item.kind, item, place, is_last_resort=len(roomy) <= 1)

    def _for_ending(self, item: Instance, target: Target) -> Iterator[SubGoal]:
        """Yield the sub-goals that would be undone, or made impossible, by moving it."""
        if "sliced" in target.states and item.kind in SLICEABLE:
            if item.is_inside and item.kind in self._pieces and not target.place:
                yield SubGoal("set aside", item.kind, item)
            yield SubGoal("slice", item.kind, item)
        is_open, is_on = item.state.is_open, item.state.is_on
        holds = {"open": is_open, "closed": not is_open, "on": is_on, "off": not is_on}
        for state, verb in _SWITCHING.items():
            if state in target.states and not holds[state]:
                yield SubGoal(verb, item.kind, item)
        if "held" in target.states and item is not self.memory.held:
            yield SubGoal("take", item.kind, item)

    def _places(self, target: Target, items: Sequence[Instance]) -> list[Instance]:
        """Return the receptacles that would do for a target, the best first."""
        if not target.place:
            return []
        memory, objects = self.memory, self.memory.objects
        options = [e for e in self._allowed(target.place) if e.is_usable and e.kind in RECEPTACLES]

        def cost(place: Instance) -> float:
            waiting = [each for each in items if not self._counts_as_in(each, place)]
            is_full = any(each.kind in place.refuses for each in waiting)
            there = (len(items) - len(waiting)) * target.is_together
            is_small = place.kind in ("Shelf", "Sink", "Bathtub")
            is_small |= objects.footprint(place) < _SMALL_AREA and place.kind not in DISHES
            cost = _FULL_COST * is_full + _SMALL_COST * is_small - _GATHERED_GAIN * there
            cost += _UNCONFIRMED_COST * (not place.is_confirmed)
            cost += _PLACE_FAILURE_COST * place.failures + _PLACE_DOOR_COST * _is_shut_in(place)
            return memory.distance(place) + cost - _CHOSEN_GAIN * (place in self.chosen)

        return sorted(options, key=cost)

    def _counts_as_in(self, item: Instance, place: Instance) -> bool:
        if item.was_put or self.is_fresh:
            return item.was_put and item.holder is place
        objects = self.memory.objects
        is_there = objects.lies_in(item, place)
        return is_there and (place.kind in DISHES or objects.support(item) is place)

    def _lies_at(self, item: Instance, place: str) -> bool:
        return any(self._counts_as_in(item, each) for each in self._allowed(place))

    def _allowed(self, kind: str) -> list[Instance]:
        return [each for each in self.memory.objects.of(kind) if each not in self.shunned]


def _is_shut_in(item: Instance) -> bool:
    return item.holder is not None and item.is_inside and not item.holder.state.is_open
