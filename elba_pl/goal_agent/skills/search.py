"""Finding objects: by looking where the agent has not looked, and into what is shut."""

import math
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from itertools import product, takewhile

import numpy as np

from elba_pl.contracts.plans import held_after, interactions_of
from elba_pl.contracts.questions import Place
from elba_pl.contracts.timeline import Briefing
from elba_pl.goal_agent.memory.floor import MIDDLE, SIDE, index_at, index_of
from elba_pl.goal_agent.memory.geometry import EYE_HEIGHT, USUAL_TILT, Floats
from elba_pl.goal_agent.memory.memory import Attempt, Memory
from elba_pl.goal_agent.memory.objects import Instance
from elba_pl.goal_agent.skills.handling import Handler
from elba_pl.goal_agent.skills.navigation import Stance
from elba_pl.goal_agent.skills.outcome import DONE, Outcome, Skill, Steps
from elba_pl.goal_agent.skills.paths import STEPS, Paths, discount_view, view_gains
from elba_pl.language.plans import mentions
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import SHUT_AWAY, uncut_type
from elba_pl.teach.objects import PICKUPABLE, SURFACES, is_a, is_among
from elba_pl.teach.pose import GRID, HORIZONS, Pose

# How often an object that people used began in such a container, in TEACh's training games.
HIDDEN_SHARES = {"Fridge": 0.08, "Cabinet": 0.08, "Microwave": 0.03, "Safe": 0.01, "Drawer": 0.004}
# Times likelier than usual, for a holder by how it came up: in the dialogue, the past or an answer.
_NAMED_WITH, _NAMED_SOON_AFTER, NAMED, _PUT_THERE, _TOLD = 8.0, 5.0, 2.0, 30.0, 60.0
_SOON = 3  # utterances


class Hints:
    """For each class of object, the classes of what it may be in, on or beside."""

    def __init__(self, briefing: Briefing) -> None:
        self._odds: dict[str, dict[str, float]] = defaultdict(dict)
        self._named: set[str] = set()
        self._read(briefing)

    def tell(self, item: str, holder: str) -> None:
        """Note an answer about where an item is."""
        self._odds[uncut_type(item)][holder] = _TOLD

    def odds(self, wanted: Sequence[str]) -> dict[str, float]:
        """Return by how much each class is likelier than usual to hold one of these."""
        odds = dict.fromkeys(self._named, NAMED)
        for item, holders in self._odds.items():
            if any(is_a(item, uncut_type(name)) for name in wanted):
                odds |= {name: max(each, odds.get(name, 0)) for name, each in holders.items()}
        return odds

    def _read(self, briefing: Briefing) -> None:
        named = [mentions(utterance.text) for utterance in briefing.dialogue]
        for index, names in enumerate(named):
            self._named.update(name for name in names if name not in PICKUPABLE)
            for item in filter(PICKUPABLE.__contains__, names):
                for later, others in enumerate(named[index : index + _SOON]):
                    odds = _NAMED_SOON_AFTER if later else _NAMED_WITH
                    for holder in (name for name in others if name not in PICKUPABLE):
                        self._odds[item][holder] = max(odds, self._odds[item].get(holder, 0))
        held = None
        for interaction in interactions_of(briefing.actions, briefing.targets):
            if interaction.action == Action.PLACE and held:
                self._odds[held] = {interaction.target: _PUT_THERE}
            held = held_after([interaction], held)


# Options are ranked by the chance of a find for each step that they cost.
_CHANCE_A_CELL = 0.003
# The rates below which a search ends: for something small, for one more, and for furniture.
_LAST_HOPE, _WORTH_A_SWEEP, _FOR_FURNITURE = 6e-5, 1.5e-4, 1e-3
_THOROUGH = 6  # times less hope will do, which makes even the drawers worth a look
_LATE = 3 * _LAST_HOPE  # below this rate every other look is level, to see what stands high
_VIEW_STEPS, _DOOR_STEPS = 4, 6  # what a look costs beyond the walk, and one into a container
_DOOR_REACH, _DETOUR = 0.8, 1.3  # metres that need no walk; and a walk's length over the beeline
_OVERLOOKED = 0.03  # the chance that a look into a container misses what is there
_FEWEST_CABINETS = 4  # that a room is taken to have, though fewer were seen
_MOST_ODDS, _ODDS_POWER = 10, 0.6  # they temper a hint, as it favours the cells around furniture
_TOLD_SIDE, _OTHER_SIDES = 3, 0.1  # times as likely, once it was told on which side to look
_SIDE_SLACK = 2  # cells by which that side begins behind the agent
_REVISITS = 2  # of the poses from which the past handled a class, the latest
_PENNED_IN = 40  # poses; if it can reach fewer, an open door may be in the way
_SQUARELY = 0.8  # the cosine of the angle, at most, between a container's front and the agent
_INSIDE = 0.2  # metres behind a container's front at which it looks
_TILT_PULL = 1 / 3  # degrees of aim that it gives up to be one degree nearer the usual tilt
_SMALL = {"Faucet", "LightSwitch", "Safe", "StoveBurner", "StoveKnob"}
# A close look: metres between spots, and from the body; its chance, and the factor for a deep one.
_SPOT, _CLOSE, _CHANCE_A_SPOT, _IN_DEPTHS = 0.6, 0.9, 0.0008, 4
_DEEP = ("GarbageCan", "SinkBasin", "BathtubBasin", "Box", "Pot", "LaundryHamper", "Shelf")
Spot = tuple[Instance, int, int]  # a piece of furniture, and x and z in units of `_SPOT`
_QUARTERS = {"front": 0, "right": 1, "behind": 2, "left": 3}
_UNTOLD = np.ones((SIDE, SIDE), np.float32)


class Searcher(Handler):
    """Finds objects. What one search has seen is not looked at again by the next.

    Args:
        memory: Of the episode.
        hints: Where things are said to be.
        patience: Steps after which a search is given up.

    Attributes:
        sought: The class that it is looking for now, if any.
        search_steps: For how long it has been.
        missing: The classes that it no longer looks for.
        is_thorough: Whether it searches longer and closer, and checks what it has rinsed.
    """

    def __init__(self, memory: Memory, hints: Hints, patience: int) -> None:
        super().__init__(memory)
        self.hints, self._patience = hints, patience
        self.sought: str | None = None
        self.missing: set[str] = set()
        self.is_thorough = False
        self._began = 0
        self._weights = np.ones((SIDE, SIDE), np.float32)
        self._told: dict[str, Floats] = {}
        self._revisited: set[Pose] = set()

    @property
    def search_steps(self) -> int:
        return self.memory.steps - self._began if self.sought else 0

    def hear(self, place: Place) -> None:
        """Take in where an object was said to be."""
        if place.holder:
            self.hints.tell(place.object, place.holder)
        if place.side:
            pose = self.memory.pose
            dx, dz = STEPS[(pose.yaw // 90 + _QUARTERS[place.side]) % 4].tolist()
            x, z = np.indices((SIDE, SIDE)) - np.reshape(index_of(pose.cell), (2, 1, 1))
            is_there = x * dx + z * dz + _SIDE_SLACK >= abs(x * dz - z * dx)
            weights = np.where(is_there, _TOLD_SIDE, _OTHER_SIDES)
            self._told[uncut_type(place.object)] = weights.astype(np.float32)

    def find(
        self,
        wanted: Sequence[str],
        has_found: Callable[[], bool] | None = None,
        is_sweep: bool = False,
    ) -> Skill:
        """Search until an instance of these types or classes is known.

        Args:
            wanted: What to look for.
            has_found: Tells when to stop. Default: at one that was not known before.
            is_sweep: Whether there may well be no more, so that it gives up sooner.
        """
        objects = self.memory.objects
        known = set(objects.of(*wanted))
        check = has_found or (lambda: not known.issuperset(objects.of(*wanted)))
        checked_at, is_found = -1, False

        def until() -> bool:  # only a new instance can change the answer
            nonlocal checked_at, is_found
            if checked_at != len(objects):
                checked_at, is_found = len(objects), check()
            return is_found

        if not until() and not self.missing.issuperset(wanted):
            is_small = any(is_among(name, PICKUPABLE | _SMALL) for name in wanted)
            last_hope = _LAST_HOPE / (_THOROUGH if self.is_thorough else 1)
            least_rate = last_hope if is_small else _FOR_FURNITURE
            rate, combs = (_WORTH_A_SWEEP, False) if is_sweep else (least_rate, is_small)
            yield from self._search(wanted, until, rate, combs and self.is_thorough)
        return DONE if until() else Outcome("not_found", wanted[0])

    def look_into(self, container: Instance, until: Callable[[], bool]) -> Skill:
        """Open a container and look inside. It stays open only if `until` then holds."""
        memory = self.memory
        if container.state.is_open:
            yield from self.go_to(container, self.facing(container))
        elif not (outcome := (yield from self.open(container))):
            container.failures += 1
            container.searches += 1
            return outcome
        if not until() and not self._is_before(container):  # only its door has shown the front
            yield from self.go_to(container, self.facing(container))
        if not until():
            drop = EYE_HEIGHT - memory.objects.middle(container)[1]
            angle = math.degrees(math.atan2(drop, memory.distance(container) + _INSIDE))
            tilt = min(HORIZONS, key=lambda h: abs(h - angle) + _TILT_PULL * abs(h - USUAL_TILT))
            yield from self.tilt(tilt)
        if not until() and container.searches:  # shelves and doors hide some of it
            yield from self.go_to(container, self.facing(container), [memory.pose.cell])
        container.searches += 1
        if not until():
            yield from self.close(container)
        return DONE

    def _is_before(self, container: Instance) -> bool:
        """Return whether the agent stands about squarely before a container's front."""
        anchors = self.facing(container).anchors
        assert anchors is not None
        point, before = anchors.reshape(2, 3)[:, ::2]
        offset = self.memory.eye[::2] - point
        return bool(offset @ (before - point) > _SQUARELY * np.linalg.norm(offset))

    def _search(
        self, wanted: Sequence[str], until: Callable[[], bool], least_rate: float, combs: bool
    ) -> Steps:
        memory = self.memory
        self.sought, self._began = wanted[0], memory.steps
        combed: set[Spot] = set()

        def is_over() -> bool:
            is_absent = self.missing.issuperset(wanted)
            return until() or is_absent or self.search_steps >= self._patience

        try:
            yield from self._revisit(wanted, is_over)
            yield from self._turn_around(is_over)
            while not is_over():
                paths = self.paths()
                if len(paths.reached) < _PENNED_IN and (yield from self._break_out()):
                    continue
                view_rate, viewpoint = self._best_view(wanted, paths)
                door_rate, container = self._best_container(wanted)
                spot_rate, spot = self._best_spot(wanted, combed) if combs else (0, None)
                if max(view_rate, door_rate, spot_rate) < least_rate:
                    return
                if spot and spot_rate > max(view_rate, door_rate):
                    combed.add(spot)
                    yield from self._look_closely(spot, is_over)
                elif container and door_rate > view_rate:
                    yield from self.look_into(container, is_over)
                elif (yield from self.walk(paths, viewpoint, is_over)):
                    discount_view(self._weights, *index_of(viewpoint.cell), viewpoint.yaw // 90)
        finally:
            self.sought = None

    def _revisit(self, wanted: Sequence[str], is_over: Callable[[], bool]) -> Steps:
        """Go back to where the past last handled such a thing."""
        handled = self.memory.handled
        names = [name for name in handled if any(is_a(name, uncut_type(w)) for w in wanted)]
        for pose in (pose for name in names for pose in handled[name][:_REVISITS]):
            while pose not in self._revisited and not is_over():
                paths = self.paths()
                if paths.cost(pose) == np.inf or (yield from self.walk(paths, pose, is_over)):
                    self._revisited.add(pose)

    def _turn_around(self, is_over: Callable[[], bool]) -> Steps:
        """Look once in each heading, since nothing is known of what lies behind."""
        memory = self.memory
        while not is_over() and len(faced := {pose.yaw for pose in memory.visited}) < 4:
            yield from self.tilt(USUAL_TILT)
            is_right = (memory.pose.yaw + 90) % 360 not in faced
            is_left = (memory.pose.yaw - 90) % 360 not in faced
            yield Attempt(Action.TURN_LEFT if is_left and not is_right else Action.TURN_RIGHT)

    def _break_out(self) -> Generator[Attempt, None, bool]:
        """Shut an open door that may be penning the agent in, and return whether it did."""
        doors = [e for e in self.memory.objects.of(*SHUT_AWAY) if e.state.is_open and e.is_usable]
        if not doors:
            return False
        door = min(doors, key=self.memory.distance)
        door.failures += not (yield from self.close(door))
        return True

    def _best_view(self, wanted: Sequence[str], paths: Paths) -> tuple[float, Pose]:
        memory, floor = self.memory, self.memory.floor
        weights = self._weights * self._told_weights(wanted)
        for name, odds in self.hints.odds(wanted).items():
            for each in memory.objects.of(name) if odds > NAMED and name not in SHUT_AWAY else ():
                low, high = (memory.objects.box(each)[:, ::2] / GRID + MIDDLE).astype(int).tolist()
                around = np.s_[low[0] : high[0] + 2, low[1] : high[1] + 2]
                weights[around] *= min(odds, _MOST_ODDS) ** _ODDS_POWER
        gains = view_gains(paths.reached, floor.step_costs(), floor.seen, floor.looks, weights)
        rates = gains * _CHANCE_A_CELL / (paths.costs[tuple(paths.reached.T)] + _VIEW_STEPS)
        rates[0] = 0  # it is there already
        best = int(rates.argmax())
        is_late = rates[best] < _LATE and memory.steps % 2
        return float(rates[best]), paths.pose(best, 0 if is_late else USUAL_TILT)

    def _best_container(self, wanted: Sequence[str]) -> tuple[float, Instance | None]:
        memory, odds, told = self.memory, self.hints.odds(wanted), self._told_weights(wanted)
        best: tuple[float, Instance | None] = 0.0, None
        if not any(is_among(name, PICKUPABLE) for name in wanted):
            return best
        for kind, share in HIDDEN_SHARES.items():
            containers = memory.objects.of(kind)
            count = max(len(containers), _FEWEST_CABINETS if kind == "Cabinet" else 1)
            chance = share * odds.get(kind, 1) / count
            for each in (each for each in containers if each.is_usable and each.is_confirmed):
                x, _, z = memory.objects.middle(each).tolist()
                steps = _DOOR_STEPS + max(0, memory.distance(each) - _DOOR_REACH) / GRID * _DETOUR
                rate = chance * _OVERLOOKED**each.searches / steps * told[index_at(x, z)]
                if rate > best[0]:
                    best = rate, each
        return best

    def _best_spot(self, wanted: Sequence[str], combed: set[Spot]) -> tuple[float, Spot | None]:
        """Return the part of a piece of furniture at which a close look is worth most."""
        memory, odds = self.memory, self.hints.odds(wanted)
        rates = {}
        for each in memory.objects.of(*SURFACES, *_DEEP):
            low, high = (memory.objects.box(each)[:, ::2] / _SPOT).round().astype(int).tolist()
            for i, j in product(range(low[0], high[0] + 1), range(low[1], high[1] + 1)):
                if (each, i, j) not in combed:
                    walk = math.dist((i * _SPOT, j * _SPOT), memory.pose.xz) / GRID * _DETOUR
                    chance = _CHANCE_A_SPOT * (_IN_DEPTHS if each.kind in _DEEP else 1)
                    told = max((n for name, n in odds.items() if is_a(each.kind, name)), default=1)
                    rates[each, i, j] = chance * told / (_VIEW_STEPS + walk)
        best = max(rates, key=rates.__getitem__, default=None)
        return (rates[best], best) if best else (0.0, None)

    def _look_closely(self, spot: Spot, is_over: Callable[[], bool]) -> Steps:
        (holder, i, j), objects = spot, self.memory.objects
        box, anchors = objects.box(holder), objects.anchors(holder).copy()
        if holder.kind in _DEEP:  # it is the inside that must show
            box = (box + objects.middle(holder)) / 2
        anchors[:, :3] = np.clip((i * _SPOT, np.inf, j * _SPOT), *box)
        way = self.go_to(holder, Stance(most=_CLOSE, anchors=anchors))
        yield from takewhile(lambda _: not is_over(), way)

    def _told_weights(self, wanted: Sequence[str]) -> Floats:
        told = (self._told.get(uncut_type(name)) for name in wanted)
        return next((each for each in told if each is not None), _UNTOLD)
