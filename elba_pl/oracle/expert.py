"""A scripted expert: from any state of the twin, the next action towards a list of sub-goals."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from elba_pl.contracts.agent import Move
from elba_pl.oracle.approach import Way, approach
from elba_pl.sim.twin.backend import Twin
from elba_pl.sim.twin.box import Box
from elba_pl.sim.twin.doors import SHUT_AWAY
from elba_pl.sim.twin.room import SURFACES
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import base_type
from elba_pl.teach.objects import SceneObject, index_by_id, xyz

# What each of these makes true of its target.
_EFFECTS = {
    Action.PICKUP: ("isPickedUp", True), Action.SLICE: ("isSliced", True),
    Action.OPEN: ("isOpen", True), Action.CLOSE: ("isOpen", False),
    Action.TOGGLE_ON: ("isToggled", True), Action.TOGGLE_OFF: ("isToggled", False),
}  # fmt: skip
_NEARBY = 3  # things tried, for each way of clearing a path


class Use(NamedTuple):
    """A sub-goal: an interaction with one object. Getting there is implied."""

    action: Action
    target: str  # an id; for Place and Pour, the destination
    held: str | None = None  # for Place, Pour and Slice, the id of what must be in the hand


def with_hands(steps: Iterable[tuple[Action, str]], held: str | None) -> list[Use]:
    """Sub-goals from interactions in order, given what is in the hand before the first."""
    uses = []
    for action, target in steps:
        needs_hand = action in (Action.PLACE, Action.POUR, Action.SLICE)
        uses.append(Use(action, target, held if needs_hand else None))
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

    def next_move(self, twin: Twin) -> Move:
        """Stop, once every sub-goal is done or given up."""
        while self.remaining:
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

    def _current_plan(self, twin: Twin) -> tuple[Use, Way] | None:
        world: list[object] = [
            (o["isOpen"], o["isToggled"], o["isPickedUp"], o["position"]) for o in twin.objects
        ]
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
        options = _preparations(goal, twin)
        remedies = (use for use in _remedies(options[0], twin) if use not in self._cleared)
        for use in (*options, *remedies):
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


def _preparations(use: Use, twin: Twin) -> list[Use]:
    """What has to happen next for `use`, which may be itself. Any one of the list will do."""
    index, hand = index_by_id(twin.objects), twin.held
    target = index[use.target]
    wanted = use.target if use.action == Action.PICKUP else use.held
    if wanted and hand and hand["objectId"] != wanted:
        surfaces = [o for o in twin.objects if o["objectType"] in SURFACES]
        places = _nearest(surfaces, twin.camera.origin.tolist())
        places += [o for o in twin.objects if o["objectType"] == "Floor"]
        return [Use(Action.PLACE, place["objectId"], hand["objectId"]) for place in places]
    if use.held and not hand:
        return _preparations(Use(Action.PICKUP, use.held), twin)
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
            return _preparations(Use(Action.OPEN, holder["objectId"]), twin)
    return [use]


def _remedies(use: Use, twin: Twin) -> Iterator[Use]:
    """For an object that no pose shows: shut a door that is in the way, or lift what covers it."""
    target = index_by_id(twin.objects)[use.target]
    place, others = xyz(target["position"]), [o for o in twin.objects if o is not target]
    holders = target["parentReceptacles"] or ()
    doors = [o for o in others if o["objectType"] in SHUT_AWAY and o["isOpen"]]
    doors = [door for door in doors if door["objectId"] not in holders]
    for door in (*_nearest(doors, place), *_nearest(doors, twin.camera.origin.tolist())):
        yield Use(Action.CLOSE, door["objectId"])
    if not twin.held:
        loose = [o for o in others if o["pickupable"] and not o["isSliced"]]
        for thing in _nearest(loose, place):
            if Box.of(thing).ground_distance(*place[::2]) < 0.25:
                yield Use(Action.PICKUP, thing["objectId"])


def _nearest(objects: list[SceneObject], place: Sequence[float]) -> list[SceneObject]:
    def distance(obj: SceneObject) -> float:
        box = Box.of(obj)
        return box.ground_distance(place[0], place[2]) + 0.2 * abs(box.centre[1] - place[1])

    return sorted(objects, key=distance)[:_NEARBY]
