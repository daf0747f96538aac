"""A scripted expert: from any state of the twin, the next action towards a list of sub-goals."""

from collections.abc import Iterable, Sequence

from elba_pl.contracts.agent import Move
from elba_pl.contracts.plans import NEEDS_HAND
from elba_pl.oracle.experts.approach import Way, approach
from elba_pl.oracle.experts.preparations import Use, preparations, remedies
from elba_pl.sim.twin.backend import Twin
from elba_pl.teach.actions import Action
from elba_pl.teach.lexicon import base_type
from elba_pl.teach.objects import index_by_id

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
