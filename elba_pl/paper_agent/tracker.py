"""Which planned sub-goals are done, from the agent's own actions and whether its view changed."""

from collections.abc import Sequence
from dataclasses import replace

from elba_pl.contracts.agent import GivenUp
from elba_pl.contracts.plans import (
    DOOR_ACTIONS,
    NEEDS_HAND,
    Interaction,
    held_after,
    held_in,
)
from elba_pl.contracts.questioner import Plan, TypedPlan
from elba_pl.contracts.timeline import Briefing
from elba_pl.teach.actions import Action

# A switch or a door that refuses is most often as wanted already; a full counter needs more tries.
_SWITCHES = (*DOOR_ACTIONS, Action.TOGGLE_ON, Action.TOGGLE_OFF, Action.POUR)
_SWITCH_TRIES, _OTHER_TRIES = 3, 8
_FETCHING = (Action.OPEN, Action.PICKUP)


def sought_in(plan: Sequence[Interaction]) -> str | None:
    """Return the class worth asking about first: a door is opened for what is behind it."""
    if tuple(each.action for each in plan[:2]) == _FETCHING:
        return plan[1].target
    return plan[0].target if plan else None


class Tracker:
    """Ticks off a plan's sub-goals as they are done, and says when a new plan is due.

    Args:
        past: The episode's briefing. `self.past` grows with what is done and told.
        patience: Steps after which a sub-goal's object is given up.
    """

    def __init__(self, past: Briefing, patience: int) -> None:
        self.past = past
        self.held = held_in(past)
        self.remaining: list[Interaction] = []
        self.done: list[Interaction] = []  # every interaction that worked, planned or not
        self.previous: Interaction | None = None
        self.plans: list[tuple[int, Plan]] = []  # each with the step at which it was made
        self.given_up: list[GivenUp] = []
        self.turn = 0  # rises whenever the current sub-goal changes
        self.steps = self._failures = 0  # on the current sub-goal
        self._patience, self._replans = patience, 0
        self._is_told, self._is_stale, self._told_to_end = True, False, False

    @property
    def current(self) -> Interaction | None:
        return self.remaining[0] if self.remaining else None

    @property
    def following(self) -> Interaction | None:
        return self.remaining[1] if len(self.remaining) > 1 else None

    @property
    def sought(self) -> str | None:
        return sought_in(self.remaining)

    @property
    def is_end_confirmed(self) -> bool:
        """Whether what it was last told left nothing to do."""
        return self._told_to_end and not self._is_told

    def is_due(self, most_replans: int) -> bool:
        """Return whether to plan: at the start, after being told, or if the plan has gone stale."""
        return self._is_told or (self._is_stale and self._replans < most_replans)

    def adopt(self, plan: TypedPlan, step: int) -> None:
        """Follow this plan in place of what remained."""
        self.plans.append((step, plan.words))
        self.remaining = [e for e in plan.interactions if e.target not in self.past.missing]
        self._replans += not self._is_told
        self.skip(0)
        self._told_to_end = self._is_told and len(self.plans) > 1 and not self.remaining
        self._is_told = self._is_stale = False

    def tell(self, question: str, answer: str) -> None:
        """Add what the Commander said to the dialogue that the Planner reads."""
        self.past, self._is_told = self.past.told(question, answer), True

    def note(self, interaction: Interaction | None, worked: bool) -> None:
        """Account for one step. `interaction` is None for a motion."""
        self.steps += 1
        if interaction and worked:
            self.done.append(interaction)
            self.past = self.past.after([interaction])
            self.held = held_after([interaction], self.held)
            if interaction == self.current:
                self.previous = interaction
                self.skip()
                self._is_stale |= not self.remaining
        elif interaction and interaction == self.current:
            self._failures += 1
        if current := self.current:
            if self._failures >= (_SWITCH_TRIES if current.action in _SWITCHES else _OTHER_TRIES):
                self.given_up.append((current.target, "interaction_failed"))
                self.skip()
                self._is_stale |= not self.remaining
            elif self.steps >= self._patience:
                self.give_up(current.target)

    def give_up(self, object_class: str) -> None:
        """Count a class as missing, and drop every sub-goal on it."""
        self.past = replace(self.past, missing=self.past.missing | {object_class})
        self.given_up.append((object_class, "not_found"))
        self.remaining = [each for each in self.remaining if each.target != object_class]
        self._is_stale = True
        self.skip(0)

    def skip(self, count: int = 1) -> None:
        """Move on by this many sub-goals, and past those that the hand makes pointless."""
        del self.remaining[:count]
        while self.current and self._is_moot(self.current):
            del self.remaining[0]
        self.turn += 1
        self.steps = self._failures = 0

    def _is_moot(self, interaction: Interaction) -> bool:
        if interaction.action == Action.SLICE:
            return "Knife" not in (self.held or "")
        if interaction.action in NEEDS_HAND:
            return self.held is None
        return interaction == (Action.PICKUP, self.held)
