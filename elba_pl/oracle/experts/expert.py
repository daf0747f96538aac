"""The scripted expert, which acts towards a list of sub-goals, and it and the human as agents.

For each interaction it takes the shortest way to a pose from which the click works, and prefers to
have the object near and in the middle of its view. It first frees its hand, fetches what it needs,
and opens or lifts what hides the object. What still cannot be done it skips.

It does not foresee the rough twin's refusals. After one it tries another pixel, then another cell,
and then makes room.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from elba_pl.contracts.agent import Decision, Move, RolloutAgent
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.plans import NEEDS_HAND
from elba_pl.contracts.timeline import Briefing
from elba_pl.oracle.experts.reachable import Reachable
from elba_pl.sim.backend import Point
from elba_pl.sim.driver import REACH, Driver, select
from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.box import Box
from elba_pl.sim.twin.placing import contents
from elba_pl.sim.twin.room import SURFACES
from elba_pl.teach.actions import ACTIONS, Action
from elba_pl.teach.instance import Instance
from elba_pl.teach.lexicon import SHUT_AWAY, base_type
from elba_pl.teach.objects import SceneObject, index_by_id, xyz
from elba_pl.teach.pose import Pose

_NEARBY = 3  # things tried, for each way of clearing a path


class Use(NamedTuple):
    """A sub-goal: an interaction with one object. Getting there is implied."""

    action: Action
    target: str  # an id; for Place and Pour, the destination
    held: str | None = None  # for Place, Pour and Slice, the id of what must be in the hand


class Ease(NamedTuple):
    """How comfortable a click must be."""

    reach: float  # metres
    margin: float  # of the screen, kept free around it


def preparations(use: Use, twin: Twin) -> list[Use]:
    """What has to happen next for `use`, which may be itself. Any one of the list will do."""
    index, hand = index_by_id(twin.objects), twin.held
    target = index[use.target]
    wanted = use.target if use.action == Action.PICKUP else use.held
    if wanted and hand and hand["objectId"] != wanted:
        surfaces = [o for o in twin.objects if o["objectType"] in SURFACES]
        places = nearest(surfaces, twin.camera.origin.tolist())
        places += [o for o in twin.objects if o["objectType"] == "Floor"]
        return [Use(Action.PLACE, place["objectId"], hand["objectId"]) for place in places]
    if use.held and not hand:
        return preparations(Use(Action.PICKUP, use.held), twin)
    if target["objectType"] == "Microwave":
        if use.action == Action.OPEN and target["isToggled"]:
            return [Use(Action.TOGGLE_OFF, use.target)]
        if use.action == Action.TOGGLE_ON and target["isOpen"]:
            return [Use(Action.CLOSE, use.target)]
    holders = [index[p] for p in target["parentReceptacles"] or () if p in index]
    hiding = [
        h for h in holders if target["pickupable"] and Box.of(h).contains(Box.of(target).centre)
    ]
    for holder in (*hiding, *([target] if use.action == Action.PLACE else ())):
        if holder["objectType"] in SHUT_AWAY and not holder["isOpen"]:
            return preparations(Use(Action.OPEN, holder["objectId"]), twin)
    return [use]


def remedies(use: Use, twin: Twin) -> Iterator[Use]:
    """For an object that no pose shows: shut a door that is in the way, or lift what covers it."""
    target = index_by_id(twin.objects)[use.target]
    place, others = xyz(target["position"]), [o for o in twin.objects if o is not target]
    holders = target["parentReceptacles"] or ()
    doors = [o for o in others if o["objectType"] in SHUT_AWAY and o["isOpen"]]
    doors = [door for door in doors if door["objectId"] not in holders]
    for door in (*nearest(doors, place), *nearest(doors, twin.camera.origin.tolist())):
        yield Use(Action.CLOSE, door["objectId"])
    if not twin.held:
        loose = [o for o in others if o["pickupable"] and not o["isSliced"]]
        for thing in nearest(loose, place):
            if Box.of(thing).ground_distance(*place[::2]) < 0.25:
                yield Use(Action.PICKUP, thing["objectId"])


def clutter(receptacle: SceneObject, twin: Twin) -> list[Use]:
    """Lifts that make room in a small receptacle. What the task may want there stays."""
    if receptacle["objectType"] in (*SURFACES, "Floor") or not twin.held:
        return []
    return [
        Use(Action.PICKUP, obj["objectId"])
        for obj in contents(receptacle, twin.objects)
        if not obj.get("simbotLastParentReceptacle")
        and obj["objectType"] != twin.held["objectType"]
    ]


def nearest(objects: list[SceneObject], place: Sequence[float]) -> list[SceneObject]:
    def distance(obj: SceneObject) -> float:
        box = Box.of(obj)
        return box.ground_distance(place[0], place[2]) + 0.2 * abs(box.centre[1] - place[1])

    return sorted(objects, key=distance)[:_NEARBY]


_MOST_REFUSALS = 40  # after which the fault is not in the pose
_ENOUGH_VAIN, _MOST_VAIN = 3, 10  # refusals by roughness, after which it makes room, and gives up


class Way(NamedTuple):
    motions: dict[Pose, Action]  # for each pose on the way but the last
    end: Pose
    point: Point


# A person would rather step up to a thing and face it than reach for it at the edge of the view.
_EASES = (Ease(1.25, 0.2), Ease(REACH, 0.0))


def approach(twin: Twin, action: Action, target: SceneObject) -> Way | None:
    """`twin` is left as it is."""
    index = next(i for i, obj in enumerate(twin.objects) if obj is target)
    if len(vain := twin.vain(action, target)) >= _MOST_VAIN:
        return None
    scout, box = twin.plain(), Box.of(target)
    looks = (Action.LOOK_UP, Action.LOOK_DOWN)
    barred = [(each.pose, look) for look in looks for each in twin.vain(look)]
    reachable = Reachable(twin.pose, twin.walkable, barred)
    tries = Counter(each.pose.cell for each in vain)
    most_tries = 2 if action == Action.PLACE else 1  # from one cell; only a Place aims at a spot
    for ease in _EASES:
        refusals = 0
        for row in np.flatnonzero(scout.may_show(index, reachable.rows, *ease)).tolist():
            pose = reachable.pose(row)
            if box.ground_distance(*pose.xz) > ease.reach or tries[pose.cell] >= most_tries:
                continue
            scout.teleport(pose)
            for point in scout.points_on(index, *ease):
                if select(scout, action, point) is not scout.objects[index]:
                    continue
                if vain and scout.attempt(action, target, point) in vain:
                    continue
                if Driver(scout.fork()).step(action, point):
                    return Way(reachable.motions_to(row), pose, point)
                refusals += 1
                break
            if refusals > _MOST_REFUSALS:
                break
    return None


# What each of these makes true of its target.
_EFFECTS = {
    Action.PICKUP: ("isPickedUp", True), Action.SLICE: ("isSliced", True),
    Action.OPEN: ("isOpen", True), Action.CLOSE: ("isOpen", False),
    Action.TOGGLE_ON: ("isToggled", True), Action.TOGGLE_OFF: ("isToggled", False),
}  # fmt: skip


def with_hands(steps: Iterable[tuple[Action, str]], held: str | None) -> list[Use]:
    """Sub-goals from interactions in order, given what is in the hand before the first."""
    uses = []
    for action, target in steps:
        uses.append(Use(action, target, held if action in NEEDS_HAND else None))
        held = target if action == Action.PICKUP else None if action == Action.PLACE else held
    return uses


class Expert:
    """Ask it at every step of one episode, whoever acts: it ticks off what it sees done."""

    def __init__(self, uses: Sequence[Use]) -> None:
        self.remaining = list(uses)
        self.given_up: list[Use] = []
        self._plan: tuple[Use, Way] | None = None
        self._planned_in: list[object] = []
        self._cleared: set[Use] = set()  # remedies spent on this sub-goal, so that none cycles
        self._lifted: set[Use] = set()  # to make room

    def next_move(self, twin: Twin) -> Move:
        """Stop, once every sub-goal is done or given up."""
        while self.remaining:
            self._make_room(twin)
            if not _is_done(self.remaining[0], twin):
                if plan := self._current_plan(twin):
                    use, way = plan
                    if twin.pose != way.end:
                        return Move(way.motions[twin.pose])
                    return Move(use.action, base_type(use.target), way.point)
                self.given_up.append(self.remaining[0])
            del self.remaining[0]
            self._plan, self._cleared = None, set()
        return Move(Action.STOP)

    @property
    def current(self) -> Use | None:
        """The interaction that the last move led to; it may only prepare a sub-goal."""
        return self._plan[0] if self._plan else None

    def _make_room(self, twin: Twin) -> None:
        """Before a Place that keeps being refused, put a sub-goal that lifts something out."""
        action, name, _ = self.remaining[0]
        target = index_by_id(twin.objects).get(name) if twin.refused else None
        if not target or action != Action.PLACE or len(twin.vain(action, target)) < _ENOUGH_VAIN:
            return
        if use := next((each for each in clutter(target, twin) if each not in self._lifted), None):
            self._lifted.add(use)
            self.remaining.insert(0, use)
            self._plan = None

    def _current_plan(self, twin: Twin) -> tuple[Use, Way] | None:
        world: list[object] = [
            (o["isOpen"], o["isToggled"], o["isPickedUp"], o["position"]) for o in twin.objects
        ]
        world.append(len(twin.refused))
        if self._plan and world == self._planned_in:
            way = self._plan[1]
            if twin.pose == way.end or twin.pose in way.motions:
                return self._plan
        elif self._plan and _is_done(self._plan[0], twin):
            self._cleared.add(self._plan[0])
        self._planned_in = world
        self._plan = self._first_possible(self.remaining[0], twin)
        return self._plan

    def _first_possible(self, goal: Use, twin: Twin) -> tuple[Use, Way] | None:
        index = index_by_id(twin.objects)
        if goal.target not in index or (goal.held and goal.held not in index):
            return None
        options = preparations(goal, twin)
        untried = (use for use in remedies(options[0], twin) if use not in self._cleared)
        for use in (*options, *untried):
            if way := approach(twin, use.action, index[use.target]):
                return use, way
        return None


def _is_done(use: Use, twin: Twin) -> bool:
    index = index_by_id(twin.objects)
    if use.action in _EFFECTS:
        name, value = _EFFECTS[use.action]
        return use.target in index and index[use.target].get(name) == value
    if (held := index.get(use.held or "")) is None:
        return False
    if use.action == Action.POUR:
        return not held["isFilledWithLiquid"]
    return not held["isPickedUp"] and held.get("simbotLastParentReceptacle") == use.target


class ExpertAgent(RolloutAgent):
    """No agent holds the episode's simulator, so it keeps a twin of its own in step.

    Args:
        rough_seed: The run's seed, if its twin is rough.
    """

    def __init__(
        self,
        instances: Sequence[Instance],
        start: Callable[[Instance], Twin],
        rough_seed: int | None = None,
    ) -> None:
        self._instances = {each.instance_id: each for each in instances}
        self._start, self._rough_seed = start, rough_seed
        self._slots: dict[int, tuple[Expert, Twin]] = {}

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        for slot, briefing in briefings.items():
            instance = self._instances[briefing.episode_id]
            twin = self._start(instance)
            if self._rough_seed is not None:
                twin.roughen(self._rough_seed, instance.instance_id)
            self._slots[slot] = expert_for(instance, twin), twin

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        moves = {}
        for slot in observations:
            expert, twin = self._slots[slot]
            moves[slot] = move = expert.next_move(twin)
            Driver(twin).step(move.action, move.point)
        return moves


def expert_for(instance: Instance, twin: Twin) -> Expert:
    """An expert for the human's interactions. `twin` stands at the instance's start."""
    future = instance.driver_actions_future
    steps = [(Action(r.action_name), r.oid) for r in future if r.is_interaction and r.oid]
    return Expert(with_hands(steps, twin.held["objectId"] if twin.held else None))


class HumanAgent(RolloutAgent):
    """Repeats the recorded actions and points, unguided, and then stops."""

    def __init__(self, instances: Sequence[Instance]) -> None:
        self._futures = {each.instance_id: each.driver_actions_future for each in instances}
        self._moves: dict[int, Iterator[Move]] = {}

    def begin(self, briefings: Mapping[int, Briefing]) -> None:
        for slot, briefing in briefings.items():
            self._moves[slot] = (
                Move(
                    Action(r.action_name), point=None if r.x is None or r.y is None else (r.x, r.y)
                )
                for r in self._futures[briefing.episode_id]
                if r.action_name in ACTIONS
            )

    def act(self, observations: Mapping[int, Observation]) -> Mapping[int, Decision]:
        return {slot: next(self._moves[slot], Move(Action.STOP)) for slot in observations}
