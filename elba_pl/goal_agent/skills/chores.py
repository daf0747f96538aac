"""Skills that take several interactions: washing, slicing, cooking and the like."""

from collections.abc import Callable, Collection, Generator, Sequence
from contextlib import suppress

import numpy as np

from elba_pl.goal_agent.memory.memory import Attempt
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.goal_agent.skills.outcome import Failed, Outcome, Steps, must
from elba_pl.goal_agent.skills.search import Searcher
from elba_pl.teach.actions import Action
from elba_pl.teach.objects import BASINS, COOKABLE, FILLABLE, SEATS, is_a, is_piece

_CLEARINGS = 4  # rounds of making room
_FOR_POURING = ("Cup", "Mug", "Bowl", "Bottle", "Kettle", "WineBottle", "WateringCan", "Pot")
_SLICE_TRIES = 2  # poses
_BURNER_TRIES = 3  # half of all Places there are refused, and another burner is at hand
_FAUCET_REACH = 1.3  # metres between the middles of a basin and its own faucet, at most
# What counts for or against a tool, in metres of walking. First for any, then for each kind.
_FAILURE_COST, _UNCONFIRMED_COST, _HELD_GAIN, _PREFERRED_GAIN = 6, 3, 4, 5
_READY_GAIN = 3  # a basin or a vessel holds the item already, or a vessel has water
_RIM_COST, _FULL_BASIN_COST = 3, 6
_FAUCET_COST = 10  # for each metre from the basin
_RANK_COST, _DRY_COST = 0.4, 4  # of a vessel to pour from: for each place in `_FOR_POURING`
_BOWL_COST = 2  # against a pot, for boiling
_TAKEN_BURNER_COST, _FULL_BURNER_COST, _LIT_GAIN, _SEATED_GAIN = 3, 8, 4, 1


class Chores(Searcher):
    """All the skills. A chore raises `Failed` where one of its parts fails.

    Attributes:
        keep: Instances that must stay where they are, since the goal wants them there.
        preferred: Types that the goal names. They are chosen as tools before others.
        avoided: Classes that are not to be used as tools.
    """

    keep: Collection[Instance] = ()
    preferred: Collection[str] = ()
    avoided: Collection[str] = ()

    def tool(
        self, kinds: Sequence[str], cost: Callable[[Instance], float] = lambda _: 0
    ) -> Generator[Attempt, None, Instance]:
        """Return the handiest instance of some types, after searching for one if need be.

        Args:
            kinds: Any of these will do.
            cost: Of using an instance, in metres, besides getting to it. Infinite rules it out.
        """
        memory = self.memory

        def options() -> list[Instance]:
            usable = (e for e in memory.objects.of(*kinds) if e.is_usable)
            return [e for e in usable if not self._is_avoided(e) and cost(e) < np.inf]

        def total(each: Instance) -> float:
            is_doubtful = not (each.is_confirmed or each is memory.held)
            doubt = _FAILURE_COST * each.failures + _UNCONFIRMED_COST * is_doubtful
            ease = _HELD_GAIN * (each is memory.held) + _PREFERRED_GAIN * (
                each.kind in self.preferred
            )
            return memory.distance(each) + cost(each) + doubt - ease

        yield from must(self.find(kinds, lambda: bool(options())))
        return min(options(), key=total)

    def put(self, item: Instance, receptacle: Instance, makes_room: bool = True) -> Steps:
        """Put an item in or on a receptacle, and clear that if it is full."""
        objects = self.memory.objects
        for seated in objects.contents(receptacle) if receptacle.kind in SEATS else ():
            if seated is not item and seated.kind in SEATS[receptacle.kind]:
                yield from self.set_aside(seated)
        for clearing in range(_CLEARINGS + 1):
            yield from must(self.take(item), item)
            outcome = yield from self.place(receptacle)
            if outcome:
                receptacle.refuses.discard(item.kind)
                return
            others = [e for e in objects.contents(receptacle) if e not in self.keep and e.is_usable]
            if outcome.reason != "no_room" or not (makes_room and others) or clearing == _CLEARINGS:
                spare = item if is_piece(item.kind) else None  # another slice may fit
                raise Failed(outcome, spare if outcome.reason == "no_room" else receptacle)
            for other in sorted(others, key=objects.footprint, reverse=True)[: 1 + clearing]:
                with suppress(Failed):
                    yield from self.set_aside(other, avoid=[receptacle])

    def set_aside(
        self, item: Instance, near: Instance | None = None, avoid: Collection[Instance] = ()
    ) -> Steps:
        """Move an item to open furniture."""
        yield from must(self.take(item), item)
        yield from must(self.free_hand(near, avoid))

    def rinse(self, item: Instance) -> Steps:
        """Run water over an item in a basin, which cleans it and fills it."""
        objects = self.memory.objects

        def cost(basin: Instance) -> float:
            gaps = (objects.apart(each, basin) for each in objects.of("Faucet"))
            if is_a(basin.kind, "Bathtub") and min(gaps, default=np.inf) >= _FAUCET_REACH:
                return np.inf  # every sink has a faucet, but not every tub
            is_rim, is_full = not basin.kind.endswith("Basin"), item.kind in basin.refuses
            gain = _READY_GAIN * objects.lies_in(item, basin)
            return _RIM_COST * is_rim + _FULL_BASIN_COST * is_full - gain

        basin = yield from self.tool(sorted(BASINS, reverse=True), cost)

        def from_basin(faucet: Instance) -> float:
            gap = objects.apart(faucet, basin)
            return _FAUCET_COST * gap if gap < _FAUCET_REACH else np.inf

        if not objects.lies_in(item, basin) or item.failures:
            yield from self.put(item, basin)
        faucet = yield from self.tool(["Faucet"], from_basin)
        was_on = faucet.state.is_on
        if not (was_on and item.was_put):  # the water works at the next interaction
            yield from must(self.switch(faucet, not was_on), faucet)
            yield from must(self.switch(faucet, was_on), faucet)
        if item not in objects.in_view and self.is_thorough:
            yield from must(self.take(item), item)
        elif item not in objects.in_view:  # taking it shows whether it is so
            liquid = item.state.liquid or ("water" if item.kind in FILLABLE else None)
            item.state = item.state._replace(is_dirty=False, liquid=liquid)
        item.failures += item.state.is_dirty
        item.done.add("water")

    def pour_out(self, vessel: Instance) -> Steps:
        """Empty a vessel into a basin. One that is empty already is filled first."""
        if not vessel.state.liquid:
            yield from self.rinse(vessel)
        yield from must(self.take(vessel), vessel)
        basin = yield from self.tool(sorted(BASINS, reverse=True))
        yield from must(self.interact(Action.POUR, basin), basin)
        vessel.done.add("empty")

    def water(self, target: Instance) -> Steps:
        """Pour water into a plant or a vessel, from another vessel."""

        def cost(vessel: Instance) -> float:
            if vessel is target:
                return np.inf
            is_full = vessel.state.liquid == "water"
            return _RANK_COST * _FOR_POURING.index(vessel.kind) + _DRY_COST * (not is_full)

        vessel = yield from self.tool(_FOR_POURING, cost)
        if not vessel.state.liquid:
            try:
                yield from self.rinse(vessel)
            except Failed:
                vessel.failures += 1
                raise
        yield from must(self.take(vessel), vessel)
        yield from must(self.interact(Action.POUR, target), target)
        vessel.done.add("empty")
        target.done.add("water")
        yield from self.go_to(target)  # its next view shows whether it worked

    def slice(self, food: Instance) -> Steps:
        """Cut food with any knife."""
        if self.memory.held is food:
            yield from must(self.free_hand())
        knife = yield from self.tool(["Knife", "ButterKnife"])
        yield from must(self.take(knife), knife)
        if container := self.container_of(food):
            yield from must(self.open(container), container)
        yield from must(self.interact(Action.SLICE, food, tries=_SLICE_TRIES), food)

    def cook(self, food: Instance) -> Steps:
        """Toast a slice of bread, or cook anything else in the microwave."""
        objects = self.memory.objects
        # A slice that could not be got out blocks a toaster for good.
        is_jammed = any(not e.is_usable for t in objects.of("Toaster") for e in objects.contents(t))
        if food.kind not in COOKABLE:
            raise Failed(Outcome("refused", food.kind), food)
        if food.kind == "BreadSliced" and "Toaster" not in self.missing and not is_jammed:
            toaster = yield from self.tool(["Toaster"])
            if not (food.was_put and food.holder is toaster):
                yield from self.put(food, toaster)
            yield from must(self.switch(toaster, True), toaster)
        else:
            yield from self._microwave(food)
        food.state = food.state._replace(is_cooked=True)  # its next view may say otherwise

    def brew(self, mug: Instance) -> Steps:
        """Fill a mug with coffee."""
        if mug.state.liquid:
            yield from self.pour_out(mug)
        machine = yield from self.tool(["CoffeeMachine"])
        if machine.state.is_on or mug.failures or not self.memory.objects.lies_in(mug, machine):
            yield from self.put(mug, machine)
        yield from must(self.switch(machine, True), machine)
        if mug not in self.memory.objects.in_view:
            mug.state = mug.state._replace(liquid="coffee")

    def boil(self, food: Instance, vessel_kind: str | None = None) -> Steps:
        """Cook food in water: in a pot on the stove, or in a bowl in the microwave."""
        objects = self.memory.objects
        if food.kind not in COOKABLE:
            raise Failed(Outcome("refused", food.kind), food)

        def cost(vessel: Instance) -> float:
            ready = _READY_GAIN * (bool(vessel.state.liquid) + objects.lies_in(food, vessel))
            is_small = food.kind in vessel.refuses
            return np.inf if is_small else _BOWL_COST * (vessel.kind == "Bowl") - ready

        kinds = [vessel_kind] if vessel_kind in ("Pot", "Bowl") else ["Pot", "Bowl"]
        vessel = yield from self.tool(kinds, cost)
        try:
            yield from self.fill(vessel)
            if not objects.lies_in(food, vessel):
                if self.container_of(vessel):
                    yield from self.set_aside(vessel)
                yield from self.put(food, vessel)
            yield from (
                self._stove(vessel, food) if vessel.kind == "Pot" else self._microwave(vessel)
            )
        except Failed as failure:
            vessel.failures += failure.outcome.about != "StoveBurner"  # there are other burners
            raise
        food.done.add("boiled")

    def fill(self, vessel: Instance) -> Steps:
        """See that a vessel has water: under the tap or, if it does not fit there, by pouring."""
        if vessel.state.liquid:
            return
        try:
            yield from self.rinse(vessel)
        except Failed as failure:
            if failure.outcome.reason != "no_room":
                raise
            yield from must(self.free_hand())
            yield from self.water(vessel)

    def _is_avoided(self, instance: Instance) -> bool:
        return any(is_a(instance.kind, name) for name in self.avoided)

    def _microwave(self, item: Instance) -> Steps:
        microwave = yield from self.tool(["Microwave"])
        if self.container_of(item) is not microwave:
            yield from self.put(item, microwave)
        yield from must(self.switch(microwave, True), microwave)
        yield from must(self.switch(microwave, False), microwave)

    def _stove(self, pot: Instance, food: Instance) -> Steps:
        """Heat a pot. Nothing shows which knob lights which burner, so it tries each."""
        objects = self.memory.objects

        def cost(burner: Instance) -> float:
            others = (each for each in objects.contents(burner) if each is not pot)
            is_taken = any(each.kind in SEATS["StoveBurner"] for each in others)
            gain = _LIT_GAIN * burner.state.is_on + _SEATED_GAIN * objects.lies_in(pot, burner)
            is_full = "Pot" in burner.refuses
            return _TAKEN_BURNER_COST * is_taken + _FULL_BURNER_COST * is_full - gain

        for count in range(0 if food.state.is_cooked else _BURNER_TRIES):
            burner = yield from self.tool(["StoveBurner"], cost)
            if pot.was_put and pot.holder is burner:
                break
            try:
                yield from self.put(pot, burner, makes_room=count == _BURNER_TRIES - 1)
                break
            except Failed:
                if count == _BURNER_TRIES - 1:
                    raise
        tried: list[Instance] = []
        while not (food.state.is_cooked or burner.state.is_on):
            knob = yield from self.tool(
                ["StoveKnob"], lambda knob: np.inf if knob in tried or knob.state.is_on else 0
            )
            tried.append(knob)
            if (yield from self.switch(knob, True)):
                if food not in objects.in_view and burner not in objects.in_view:
                    yield from self.go_to(burner)
                if not (food.state.is_cooked or burner.state.is_on):
                    yield from self.switch(knob, False)
